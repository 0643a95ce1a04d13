#include <cstdint>
#include <numeric>

#include "balance.hpp"
#include "slice_sums.hpp"

namespace facet::sparse::detail {
namespace {

constexpr const char* balanced_product_label = "facet::sparse::multiply_balanced";

/// Multiplies a panel by one vector, in one pass over its short and long rows. The slices of a
/// split row each leave a partial sum, and the one that ends last adds them up in their own order.
/// So none waits, and the result does not depend on which that is.
template <class Value, int Ahead = 1>
struct MultiplyPanel {
  using Scalar = ScalarOf<Value>;

  Sliced<Value, std::uint32_t> sliced;
  const std::int32_t* rows;
  const std::uint8_t* spans;
  const RowPart* parts;
  Scalar* partials;
  std::int32_t* arrivals;

  MultiplyPanel(const Panel& panel, const Operands<Scalar>& operands)
      : sliced(panel.slices, operands),
        rows(panel.rows.data),
        spans(panel.spans.data),
        parts(panel.parts.data),
        partials(static_cast<Scalar*>(panel.partials.data())),
        arrivals(panel.arrivals.data) {}

  /// Returns whether all partial sums of the row are now there.
  [[nodiscard]] KOKKOS_FUNCTION bool hand_in(int64_t slice, RowPart part, Scalar sum) const {
    partials[slice] = sum;
    return facet::detail::arrives_last(arrivals + slice - part.number, part.count);
  }

  /// Finishes a row, given so many sums of its parts.
  KOKKOS_FORCEINLINE_FUNCTION void finish(int64_t row, const Scalar* sums, int span) const {
    if (span == 0) return;
    Scalar total = sums[0];
    for (int lane = 1; lane < span; ++lane) total += sums[lane];
    sliced.operands.store(row, 0, total);
  }

  /// On a GPU, a team's thread per slice, with a sum for each lane in its scratch.
  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, int64_t slice) const {
    auto* const sums = static_cast<Scalar*>(
        team.thread_scratch(0).get_shmem_aligned(gpu_lanes * sizeof(Scalar), sizeof(Scalar)));
    const auto lanes = Kokkos::ThreadVectorRange(team, int{gpu_lanes});
    const RowPart part = parts[slice];
    // Each lane has its own, and loads them early so as not to wait for them at the end.
    std::int32_t row = 0;
    int span = 0;
    Kokkos::parallel_for(lanes, [&](int lane) {
      row = load_once(rows + slice * gpu_lanes + lane);
      span = spans[slice * gpu_lanes + lane];
      sums[lane] = sliced.template sum_lane<Ahead, 1>(slice, lane, 0)[0];
    });
    if (part.count == 0) {
      return Kokkos::parallel_for(lanes, [&](int lane) { finish(row, sums + lane, span); });
    }
    Scalar total{};
    Kokkos::parallel_reduce(lanes, [&](int lane, Scalar& sum) { sum += sums[lane]; }, total);
    if (part.count > 1) {
      int is_last = 0;
      Kokkos::single(
          Kokkos::PerThread(team), [&](int& last) { last = hand_in(slice, part, total); }, is_last);
      if (is_last == 0) return;
      Kokkos::memory_fence();
      Kokkos::parallel_reduce(
          Kokkos::ThreadVectorRange(team, part.count),
          [&](int k, Scalar& sum) { sum += partials[slice - part.number + k]; }, total);
    }
    Kokkos::single(Kokkos::PerThread(team), [&] { sliced.operands.store(row, 0, total); });
  }

  template <bool Contiguous>
  void on_host(int64_t slice) const {
    const RowPart part = parts[slice];
    const int64_t piece = slice * host_lanes;
    Scalar sums[host_lanes];
    sliced.template sum_slice<Contiguous>(slice, 0, sums);
    if (part.count <= 1) {
      for (int lane = 0; lane < host_lanes; ++lane) {
        finish(rows[piece + lane], sums + lane, spans[piece + lane]);
      }
    } else if (hand_in(slice, part, std::reduce(sums, sums + host_lanes))) {
      Kokkos::memory_fence();
      finish(rows[piece], partials + slice - part.number, part.count);
    }
  }
};

/// Without bounds, the compiler saves registers by waiting for each load in turn.
template <class Value, int Ahead, class Bounds>
void launch(const Instance& gpu, const Panel& panel, const Operands<ScalarOf<Value>>& operands) {
  [[maybe_unused]] constexpr std::size_t scratch =
      (gpu_lanes + 1) * sizeof(ScalarOf<Value>);  // With room to align.
  if constexpr (has_gpu) {
    for_each_in_lanes<Bounds>(std::get<Gpu>(gpu), balanced_product_label, panel.slices.count,
                              gpu_lanes, MultiplyPanel<Value, Ahead>(panel, operands), scratch);
  }
}

template <class Scalar>
struct OrderElements {
  Strided<const Scalar> x;
  const std::int32_t* order;
  Scalar* ordered;

  KOKKOS_FUNCTION void operator()(int64_t i) const { ordered[i] = x(order[i], 0); }
};

template <class Value>
void multiply_balanced(const Instance& instance, const Balanced& balanced, const Product& product) {
  using Scalar = ScalarOf<Value>;
  const Operands<Scalar> all(product);
  for (int64_t vector = 0; vector < all.vectors; ++vector) {
    Operands<Scalar> one = all;
    one.vectors = 1;
    one.x.data = &all.x(0, vector);
    one.y.data = &all.y(0, vector);
    if (balanced.used_columns > 0) {
      auto* const ordered = static_cast<Scalar*>(balanced.ordered_x.data());
      for_each(instance, balanced_product_label, balanced.used_columns,
               OrderElements<Scalar>{one.x, balanced.order.data, ordered});
      one.x.data = ordered;
      one.x.step = 1;
    }
    for (const Panel& panel : balanced.panels) {
      if (is_host(instance)) {
        const MultiplyPanel<Value> multiply(panel, one);
        multiply.sliced.for_each_slice(instance, balanced_product_label,
                                       balanced.choices.parts_per_thread, multiply);
      } else if (balanced.choices.more_threads) {
        launch<Value, 4, Kokkos::LaunchBounds<256, 6>>(instance, panel, one);
      } else {
        launch<Value, 8, Kokkos::LaunchBounds<128, 8>>(instance, panel, one);
      }
      one.beta = 1;
    }
  }
}

}  // namespace

Multiplier balanced_multiplier(const Balanced& balanced) {
  const auto multiply =
      visit_in(ValueTypes{}, balanced.panels.front().slices.values.elements.type,
               []<class Value>(std::type_identity<Value>) { return &multiply_balanced<Value>; });
  return [=](const Instance& on, const Product& product) { multiply(on, balanced, product); };
}

}  // namespace facet::sparse::detail
