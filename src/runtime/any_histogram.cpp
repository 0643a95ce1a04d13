#include <facet/core/message.hpp>
#include <facet/ops/histogram.hpp>

#include <mutex>
#include <utility>

#include "array/storage.hpp"

namespace facet {
namespace {

using detail::message;
using SharedState = std::shared_ptr<detail::State>;

/// Reproducible sums are digits of 64 bits.
ElementType stored_type(const detail::State& state) {
  return state.type.reproducible ? ElementType::i64 : state.type.element;
}

std::int64_t stored_count(const detail::State& state) {
  return static_cast<std::int64_t>(state.sums.size() / state.sums.components);
}

/// The one order of all work that the runtime does on a typed histogram. It outlives each wrapper,
/// since a GPU may still have that wrapper's work when the next one is made.
std::shared_ptr<detail::WorkOrder> work_order_of(detail::State& state) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (!state.work_order) state.work_order = std::make_shared<detail::WorkOrder>();
  return std::static_pointer_cast<detail::WorkOrder>(state.work_order);
}

/// As `Array::wrap`, for a vector in the memory of a typed histogram.
Array wrap_part(const Location& location, const SharedState& state, void* data, ElementType type,
                std::int64_t count) {
  const Buffer buffer(location, data, static_cast<std::size_t>(count) * size_of(type), state);
  Array part(std::make_shared<detail::ArrayStorage>(location, buffer, work_order_of(*state)), type,
             {count}, Order::row_major);
  part.lend(location.instance, true);
  return part;
}

/// Queues `body()` on the histogram's instance, with no other thread's write in between.
template <class Body>
void as_one_use(const AnyHistogram& histogram, bool writes, const Body& body) {
  const Value value = histogram;
  detail::Work work(histogram.location().instance);
  for (const Array& part : value.parts()) work.use(part, writes);
  work.start();
  body();
  work.finish();
}

detail::SumType checked_sum(ElementType sum) {
  if (sum_type_for(sum) == sum) return {sum, false};
  throw TypeError(message("sums are of type i64, u64, f64 or c128, and not ", name(sum)));
}

const Composite& histogram_in(const Value& value) {
  const Composite* composite = value.if_composite();
  if (composite != nullptr && composite->description.type() == typeid(SharedState))
    return *composite;
  throw TypeError(message("a histogram is needed here, and not the ", to_string(value)));
}

AnyHistogram empty_at(const Location& location, SharedState state) {
  // The state is the source of the tables' upload, so it lasts as long as the memory.
  const auto allocate = [&](ElementType type, std::int64_t count) {
    struct Owner {
      SharedState state;
      Buffer buffer;
    };
    const auto owner = std::make_shared<Owner>(Owner{
        state,
        Buffer::allocate(location, state->label, static_cast<std::size_t>(count) * size_of(type))});
    return Array::wrap(location, owner->buffer.data(), type, {count}, {1}, owner);
  };
  return {location.instance, state, allocate};
}

}  // namespace

ElementType sum_type_for(ElementType weights) {
  using enum ElementType;
  if (types::complex.has(weights)) return c128;
  return types::floats.has(weights) ? f64 : weights == u64 ? u64 : i64;
}

AnyHistogram::AnyHistogram(const Instance& instance, SharedState state, const Allocate& allocate)
    : state_(std::move(state)),
      sums_(allocate(stored_type(*state_), stored_count(*state_))),
      support_(allocate(ElementType::i64, static_cast<std::int64_t>(state_->support_words()))) {
  state_->attach(instance, sums_.data(), static_cast<std::int64_t*>(support_.data()));
}

AnyHistogram::AnyHistogram(const Location& location, std::string label, std::vector<Axis> axes,
                           ElementType sum, const HistogramOptions& options)
    : AnyHistogram(empty_at(
          location, std::make_shared<detail::State>(std::move(label), std::move(axes), options,
                                                    checked_sum(sum), dynamic_rank))) {}

AnyHistogram::AnyHistogram(const Location& location, SharedState state)
    : state_(std::move(state)),
      sums_(wrap_part(location, state_, state_->sums.words, stored_type(*state_),
                      stored_count(*state_))),
      support_(wrap_part(location, state_, state_->sums.tallies, ElementType::i64,
                         detail::tally_count)) {}

AnyHistogram::AnyHistogram(const Value& value)
    : state_(std::any_cast<SharedState>(histogram_in(value).description)),
      sums_(value.parts()[0]),
      support_(value.parts()[1]) {}

AnyHistogram::operator Value() const { return Value(Composite{state_, {sums_, support_}}); }

Array AnyHistogram::plane(int k, bool of_squares) const {
  if (state_->type.reproducible) {
    throw TypeError("reproducible sums are no array; round those of `to_host` first");
  }
  const std::int64_t cells = state_->sums.cells;
  const std::int64_t first = state_->plane(k, of_squares) * cells;
  Shape shape;
  for (const Axis& axis : axes()) shape.push_back(axis.extent());
  Array plane = sums_.slice(0, first, first + cells).reshaped(shape);
  for (int d = 0; d < shape.rank(); ++d) {
    const std::int64_t flow = (shape[d] - axes()[static_cast<std::size_t>(d)].bins()) / 2;
    plane = plane.slice(d, flow, shape[d] - flow);
  }
  return plane;
}

void AnyHistogram::reset() const {
  as_one_use(*this, true, [&] { detail::reset(location().instance, *state_); });
}

Tallies AnyHistogram::tallies() const {
  Tallies result;
  as_one_use(*this, false, [&] { result = detail::read_tallies(location().instance, *state_); });
  return result;
}

void AnyHistogram::check_sum(detail::SumType sum) const {
  const detail::SumType own = state_->type;
  if (sum.element == own.element && sum.reproducible == own.reproducible) return;
  throw TypeError(message("the sums of \"", state_->label, "\" are ",
                          own.reproducible ? "Reproducible" : name(own.element),
                          "; ask for those"));
}

void AnyHistogram::copy_into(const detail::State& host) const {
  const Kokkos::DefaultHostExecutionSpace space;
  detail::fence(space, "facet::copy");
  const auto copy = [&](void* to, const Array& from) {
    detail::transfer(Array::wrap(space, to, from.type(), from.shape(), {1}), from).wait();
  };
  as_one_use(*this, false, [&] {
    host.history.add(state_->history);
    copy(host.sums.words, sums_);
    copy(host.sums.tallies, support_.slice(0, 0, detail::tally_count));
  });
}

AnyHistogram AnyHistogram::impl_on_host() const {
  const Kokkos::DefaultHostExecutionSpace space;
  (void)tallies();
  sums_.wait();
  if (reaches(space, location())) return *this;
  AnyHistogram copy =
      empty_at(space, std::make_shared<detail::State>(state_->label, axes(), state_->options,
                                                      state_->type, dynamic_rank));
  copy_into(*copy.state_);
  return copy;
}

}  // namespace facet
