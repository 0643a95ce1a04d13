#include <facet/array/array.hpp>
#include <facet/array/edges.hpp>
#include <facet/core/message.hpp>
#include <facet/exec/float_mode.hpp>

#include <algorithm>

#include "exec/loops.hpp"
#include "storage.hpp"

namespace facet {
namespace detail {
namespace {

/// Copies strided elements to contiguous ones, in row-major order.
struct Gather {
  char* to;
  const char* from;
  std::int64_t bytes;
  int rank;
  std::int64_t extents[limits::rank]{};
  std::int64_t strides[limits::rank]{};

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    std::int64_t offset = 0;
    std::int64_t rest = i;
    for (int d = rank - 1; d > 0; rest /= extents[d--]) offset += rest % extents[d] * strides[d];
    const char* element = from + (offset + rest * strides[0]) * bytes;
    for (std::int64_t k = 0; k < bytes; ++k) to[i * bytes + k] = element[k];
  }
};

Event gather(const Instance& instance, const Array& to, const Array& from,
             const std::shared_ptr<DeferredFrees>& frees) {
  Gather kernel{static_cast<char*>(to.data()), static_cast<const char*>(from.data()),
                static_cast<std::int64_t>(size_of(from.type())), from.rank()};
  std::ranges::copy(from.shape(), kernel.extents);
  std::ranges::copy(from.strides(), kernel.strides);
  const auto launch = [&] { for_each(instance, "facet::gather", from.size(), kernel); };
  return run_in_order(instance, {&from, 1}, {&to, 1}, launch, frees);
}

/// Calls `body` with a vector of the edges on the host.
template <class Body>
auto with_edges(const Array& edges, const Body& body) {
  if (edges.rank() != 1) {
    throw ShapeError(message("edges are a vector, and not the ", to_string(edges)));
  }
  const DefaultFloatMode mode;
  return visit(edges.type(),
               [&]<class T>(std::type_identity<T>) { return body(edges.to_vector<T>()); });
}

}  // namespace

Event transfer(const Array& to, const Array& from, const std::shared_ptr<DeferredFrees>& frees) {
  if (to.size() == 0) return {};
  if (!from.is_contiguous(order_of(to))) {
    if (!to.is_contiguous()) return transfer(to.transposed(), from.transposed(), frees);
    const Instance& instance = from.location().instance;
    if (reaches(instance, to.location())) return gather(instance, to, from, frees);
    const Array packed = Array::allocate(from.location(), from.type(), from.shape());
    gather(instance, packed, from, frees);
    return transfer(to, packed, frees);
  }
  const Instance instance = instance_for_copy(to.location(), from.location());
  const auto copy = [&] { queue_copy(instance, to.buffer(), from.buffer()); };
  return run_in_order(instance, {&from, 1}, {&to, 1}, copy, frees);
}

}  // namespace detail

Array Array::copy_to(const Location& location) const {
  Array copy = allocate(location, type_, shape_, detail::order_of(*this));
  detail::transfer(copy, *this);
  return copy;
}

Array Array::from_host(const Location& location, const void* values, ElementType type,
                       std::int64_t size) {
  // The wrapper's destructor waits for the copy.
  return wrap(Kokkos::DefaultHostExecutionSpace(), values, type, {size}, {1}).copy_to(location);
}

void Array::read_into(void* values) const {
  const Array host =
      wrap(Kokkos::DefaultHostExecutionSpace(), values, type_, shape_, contiguous_strides(shape_));
  detail::transfer(host, *this).wait();
}

std::vector<detail::Exact> detail::exact_edges_of(const Array& edges) {
  return with_edges(edges, [](const auto& values) { return exact_edges(values); });
}

Axis axis_from_edges(const Array& edges, AxisOptions options) {
  return detail::with_edges(
      edges, [&](const auto& values) { return Axis::from_edges(values, std::move(options)); });
}

}  // namespace facet
