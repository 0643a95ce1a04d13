#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>

#include "balance.hpp"
#include "exec/backend/arrival.hpp"
#include "exec/backend/warp.hpp"
#include "slice_sums.hpp"

namespace facet::sparse::detail {

inline constexpr const char* balanced_product_label = "facet::sparse::multiply_balanced";

/// Multiplies a column panel by one vector, in one kernel for short and long rows. Each slice of a
/// split row stores a partial sum, and the slice that finishes last adds them up in a fixed order.
/// So no slice waits for another, and the result does not depend on which one is last.
template <class Value>
struct MultiplyPanel {
  using Scalar = ScalarOf<Value>;

  SliceSums<Value, std::uint32_t> sliced;
  const std::int32_t* rows;
  const std::uint8_t* row_lanes;
  const SplitRow* splits;
  Scalar* partials;
  std::int32_t* arrivals;

  MultiplyPanel(const ColumnPanel& panel, const Operands<Scalar>& operands, std::byte* workspace,
                const WorkspaceLayout& layout)
      : sliced(panel.slices, operands),
        rows(panel.rows.data),
        row_lanes(panel.row_lanes.data),
        splits(panel.splits.data),
        partials(reinterpret_cast<Scalar*>(workspace + layout.partials)),
        arrivals(reinterpret_cast<std::int32_t*>(workspace)) {}

  /// Returns whether this was the last partial sum that the row was missing.
  [[nodiscard]] KOKKOS_FUNCTION bool store_partial(int64_t slice, SplitRow split,
                                                   Scalar sum) const {
    partials[slice] = sum;
    return facet::detail::arrives_last(arrivals + slice - split.number, split.count);
  }

  /// Adds up `span` partial sums of a row, and stores the row's element of y.
  KOKKOS_FORCEINLINE_FUNCTION void finish(int64_t row, const Scalar* sums, int span) const {
    if (span == 0) return;
    Scalar total = sums[0];
    for (int lane = 1; lane < span; ++lane) total += sums[lane];
    sliced.operands.store(row, 0, total);
  }

  /// On a GPU, one thread of a team multiplies a slice, with the lanes' sums in scratch memory.
  template <int Unroll, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void in_lanes(const Team& team, int64_t slice) const {
    const int width = sliced.gpu_lanes();
    auto* const sums = static_cast<Scalar*>(
        team.thread_scratch(0).get_shmem_aligned(width * sizeof(Scalar), sizeof(Scalar)));
    const auto lanes = Kokkos::ThreadVectorRange(team, width);
    const SplitRow split = splits[slice];
    facet::detail::EarlyLoad<std::int32_t> row(rows + slice * width);
    facet::detail::EarlyLoad<std::uint8_t> span(row_lanes + slice * width);
    Kokkos::parallel_for(lanes, [&](int lane) {
      row.start(lane);
      span.start(lane);
      sums[lane] = sliced.template sum_lane<Unroll, 1>(slice, lane, 0)[0];
    });
    if (split.count == 0) {
      return Kokkos::parallel_for(lanes,
                                  [&](int lane) { finish(row[lane], sums + lane, span[lane]); });
    }
    Scalar total{};
    Kokkos::parallel_reduce(lanes, [&](int lane, Scalar& sum) { sum += sums[lane]; }, total);
    if (split.count > 1) {
      int is_last = 0;
      Kokkos::single(
          Kokkos::PerThread(team), [&](int& last) { last = store_partial(slice, split, total); },
          is_last);
      if (is_last == 0) return;
      Kokkos::memory_fence();
      Kokkos::parallel_reduce(
          Kokkos::ThreadVectorRange(team, split.count),
          [&](int k, Scalar& sum) { sum += partials[slice - split.number + k]; }, total);
    }
    Kokkos::single(Kokkos::PerThread(team), [&] { sliced.operands.store(row[0], 0, total); });
  }

  template <bool Contiguous>
  void on_host(int64_t slice) const {
    const SplitRow split = splits[slice];
    const int64_t segment = slice * host_lanes;
    Scalar sums[host_lanes];
    sliced.template sum_slice<Contiguous>(slice, 0, sums);
    if (split.count <= 1) {
      for (int lane = 0; lane < host_lanes; ++lane) {
        finish(rows[segment + lane], sums + lane, row_lanes[segment + lane]);
      }
    } else if (store_partial(slice, split, std::reduce(sums, sums + host_lanes))) {
      Kokkos::memory_fence();
      finish(rows[segment], partials + slice - split.number, split.count);
    }
  }
};

template <class Value, int Unroll>
struct SliceInLanes {
  MultiplyPanel<Value> panel;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, int64_t slice) const {
    panel.template in_lanes<Unroll>(team, slice);
  }
};

/// Queues a panel's product, with a slice for each warp, wavefront or sub-group. Without launch
/// bounds, the compiler would save registers by waiting for each load in turn.
template <class Exec, class Value>
void multiply_in_lanes(const Exec& exec, const MultiplyPanel<Value>& panel, bool high_occupancy) {
  const int lanes = panel.sliced.slice_lanes;
  const int64_t slices = panel.sliced.segments / lanes;
  const std::size_t scratch = (lanes + 1) * sizeof(ScalarOf<Value>);  // With room to align.
  if (high_occupancy) {
    for_each_in_lanes<Kokkos::LaunchBounds<256, 6>>(exec, balanced_product_label, slices, lanes,
                                                    SliceInLanes<Value, 4>{panel}, scratch);
  } else {
    for_each_in_lanes<Kokkos::LaunchBounds<128, 8>>(exec, balanced_product_label, slices, lanes,
                                                    SliceInLanes<Value, 8>{panel}, scratch);
  }
}

}  // namespace facet::sparse::detail
