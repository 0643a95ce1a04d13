#include <facet/core/message.hpp>
#include <facet/histogram/functions.hpp>
#include <facet/ops/histogram.hpp>

#include <utility>

#include "array/storage.hpp"
#include "builtin.hpp"
#include "runtime/instance_lock.hpp"

namespace facet {
namespace {

using detail::message;
using detail::run_in_order;
using detail::State;
using SharedState = std::shared_ptr<State>;

/// Reproducible sums are stored as digits of 64 bits.
ElementType stored_type(const State& state) {
  return state.type.reproducible ? ElementType::i64 : state.type.element;
}

std::int64_t stored_count(const State& state) {
  return static_cast<std::int64_t>(state.sums.size() / state.sums.components);
}

/// The state of an empty histogram, which owns new memory at `location`.
SharedState allocate_state(const Location& location, std::string label, std::vector<Axis> axes,
                           detail::SumType sum, const HistogramOptions& options) {
  if (sum_type_for(sum.element) != sum.element) {
    throw TypeError(message("sums are of type i64, u64, f64 or c128, and not ", name(sum.element)));
  }
  auto state =
      std::make_shared<State>(std::move(label), std::move(axes), options, sum, dynamic_rank);
  const Buffer sums = Buffer::allocate(location, state->label, state->sums.size() * 8);
  const Buffer support = Buffer::allocate(location, state->label, state->support_words() * 8);
  state->attach(location.instance, sums.data(), static_cast<std::int64_t*>(support.data()),
                std::make_shared<std::pair<Buffer, Buffer>>(sums, support));
  return state;
}

/// As `Array::wrap`, for a vector in the memory that a state owns. The state also keeps the order
/// of work, because a GPU may still have the work of one wrapper when the next is made.
Array wrap_vector(const Location& location, const SharedState& state, void* data, ElementType type,
                  std::int64_t count) {
  const Buffer buffer(location, data, static_cast<std::size_t>(count) * size_of(type), state);
  const auto order = state->extension<detail::WorkOrder>();
  Array vector(std::make_shared<detail::ArrayStorage>(location, buffer, order), type, {count},
               Order::row_major);
  vector.lend(location.instance, true);
  return vector;
}

/// The state of a histogram whose Arrays a context has copied to another device, as the input of a
/// kernel. It has tables of its own there, and reads the copied sums and tallies.
SharedState state_of_copy(const State& original, const Array& sums, const Array& tallies) {
  SharedState state = allocate_state(sums.location(), original.label, original.axes, original.type,
                                     original.options);
  state->history = original.history;
  state->sums.words = sums.data();
  state->sums.tallies = static_cast<std::int64_t*>(tallies.data());
  return state;
}

SharedState state_in(const Value& value) {
  const Composite* composite = value.if_composite();
  if (composite == nullptr || composite->description.type() != typeid(SharedState)) {
    throw TypeError(message("a histogram is needed here, and not the ", to_string(value)));
  }
  auto state = std::any_cast<SharedState>(composite->description);
  if (value.parts()[0].data() == state->sums.words) return state;
  return state_of_copy(*state, value.parts()[0], value.parts()[1]);
}

template <class Sum, class... Results>
TypeSet results_of(TypeList<Results...> /*candidates*/) {
  return (... | (ResultOf<Results, Sum> ? TypeSet{element_type_of<Results>} : TypeSet()));
}

}  // namespace

ElementType sum_type_for(ElementType weights) {
  return visit(weights,
               []<class T>(std::type_identity<T>) { return element_type_of<detail::SumFor<T>>; });
}

void detail::check_result(ElementType result, ElementType sum) {
  const TypeSet allowed = visit(
      sum, []<class T>(std::type_identity<T>) { return results_of<SumFor<T>>(ElementTypes{}); });
  if (allowed.has(result)) return;
  throw TypeError(message("sums of type ", name(sum), " convert to ", to_string(allowed),
                          ", and not to ", name(result)));
}

AnyHistogram detail::scratch_histogram(Call& call, std::vector<Axis> axes, ElementType sum) {
  const auto state = std::make_shared<State>("histogram", std::move(axes), HistogramOptions{},
                                             SumType{sum, false}, dynamic_rank);
  call.keep(state);  // Its workspace must last until the fill is done.
  const Array sums = call.scratch(sum, {stored_count(*state)});
  const Array support =
      call.scratch(ElementType::i64, {static_cast<std::int64_t>(state->support_words())});
  state->attach(call.instance(), sums.data(), static_cast<std::int64_t*>(support.data()));
  return {state, sums, support.slice(0, 0, tally_count)};
}

AnyHistogram::AnyHistogram(const Location& location, const SharedState& state)
    : AnyHistogram(state,
                   wrap_vector(location, state, state->sums.words, stored_type(*state),
                               stored_count(*state)),
                   wrap_vector(location, state, state->sums.tallies, ElementType::i64,
                               detail::tally_count)) {}

AnyHistogram::AnyHistogram(const Location& location, std::string label, std::vector<Axis> axes,
                           ElementType sum, const HistogramOptions& options)
    : AnyHistogram(location, allocate_state(location, std::move(label), std::move(axes),
                                            {sum, false}, options)) {}

AnyHistogram::AnyHistogram(const Location& location, std::string label, std::vector<Axis> axes,
                           Reproducible /*sum*/, const HistogramOptions& options)
    : AnyHistogram(location, allocate_state(location, std::move(label), std::move(axes),
                                            detail::sum_type<Reproducible>(), options)) {}

AnyHistogram::AnyHistogram(const Value& value)
    : HistogramBase(state_in(value)), arrays_{value.parts()[0], value.parts()[1]} {}

AnyHistogram::operator Value() const {
  return Value(Composite{impl_shared_state(), {arrays_.begin(), arrays_.end()}});
}

void AnyHistogram::fill_from(const detail::ColumnList& columns) const {
  for (const Array& array : detail::arrays_in(columns)) detail::check_reaches(instance(), array);
  run_in_order(instance(), detail::arrays_in(columns), arrays_, [&] {
    const detail::InstanceLock lock(instance());
    detail::fill_columns(instance(), impl_state(), columns.span());
  });
}

void AnyHistogram::reserve(std::int64_t items) const {
  run_in_order(instance(), {}, arrays_, [&] { detail::reserve(instance(), impl_state(), items); });
}

void AnyHistogram::reset() const {
  run_in_order(instance(), {}, arrays_, [&] { detail::reset(instance(), impl_state()); });
}

void AnyHistogram::add(const AnyHistogram& other) const {
  run_in_order(instance(), other.arrays_, arrays_,
               [&] { detail::merge(instance(), impl_state(), other.impl_state()); });
}

void AnyHistogram::merge(const AnyHistogram& other) const {
  other.check_sum(impl_state().type);
  detail::check_reaches(instance(), other.sums());
  add(other);
}

AnyHistogram AnyHistogram::empty_like() const {
  return {location(), allocate_state(location(), label(), axes(), impl_state().type, options())};
}

AnyHistogram AnyHistogram::copy_to(const Location& target) const {
  return copy_into({target, allocate_state(target, label(), axes(), impl_state().type, options())});
}

AnyHistogram AnyHistogram::copy_into(AnyHistogram empty) const {
  run_in_order(instance(), arrays_, {}, [&] {
    empty.impl_state().history.add(impl_state().history);
    for (const std::size_t i : {0, 1}) detail::transfer(empty.arrays_[i], arrays_[i]);
  });
  return empty;
}

AnyHistogram AnyHistogram::regrouped(const detail::Regrouping& to) const {
  AnyHistogram result(location(),
                      allocate_state(location(), label(), to.axes, impl_state().type, options()));
  run_in_order(instance(), arrays_, result.arrays_,
               [&] { detail::regroup(instance(), result.impl_state(), impl_state(), to.sources); });
  return result;
}

AnyHistogram AnyHistogram::project(const std::vector<int>& selected) const {
  return regrouped(detail::projection(impl_state(), selected));
}

AnyHistogram AnyHistogram::rebin(int along, std::int64_t factor) const {
  return regrouped(detail::rebinning(impl_state(), along, factor));
}

AnyHistogram AnyHistogram::rounded() const {
  check_sum(detail::sum_type<Reproducible>());
  AnyHistogram result(location(), label(), axes(), ElementType::f64, options());
  result.add(*this);
  return result;
}

Array AnyHistogram::plane(int k, bool of_squares, bool with_flow) const {
  if (is_reproducible()) {
    throw TypeError("reproducible sums are no array; read them with `rounded` or `values_as`");
  }
  const int index = impl_state().plane(k, of_squares);
  Shape stacked;
  for (const Axis& axis : axes()) stacked.push_back(axis.extent());
  stacked[0] *= sums().size() / impl_state().sums.cells;
  Array plane = sums().reshaped(stacked);
  for (int d = 0; d < rank(); ++d) {
    const auto [begin, end] = detail::plane_range(impl_state(), rank(), d, index, with_flow);
    plane = plane.slice(d, static_cast<std::int64_t>(begin), static_cast<std::int64_t>(end));
  }
  return plane;
}

Array AnyHistogram::values_as(ElementType type, int k) const {
  detail::check_result(type, sum_type());
  const int index = impl_state().plane(k, false);
  Shape shape;
  for (const Axis& axis : axes()) shape.push_back(axis.bins());
  Array result = Array::allocate(location(), type, shape);
  const auto output =
      detail::describe_output(impl_state(), result.data(), type, shape, result.strides());
  run_in_order(instance(), arrays_, {&result, 1},
               [&] { detail::export_plane(instance(), impl_state(), index, output, false); });
  return result;
}

Tallies AnyHistogram::tallies() const {
  Tallies result;
  run_in_order(instance(), arrays_, {},
               [&] { result = detail::read_tallies(instance(), impl_state()); });
  return result;
}

void AnyHistogram::check_sum(detail::SumType sum) const {
  if (sum == impl_state().type) return;
  const auto text = [](detail::SumType type) {
    return type.reproducible ? "Reproducible" : name(type.element);
  };
  throw TypeError(message("the sums of \"", label(), "\" are ", text(impl_state().type), ", but ",
                          text(sum), " sums are needed here"));
}

AnyHistogram AnyHistogram::impl_on_host() const {
  const Kokkos::DefaultHostExecutionSpace host;
  AnyHistogram result = reaches(host, location()) ? *this : copy_to(host);
  (void)result.tallies();
  result.sums().wait();
  return result;
}

}  // namespace facet
