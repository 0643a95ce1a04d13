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

/// Multiplies a panel by one vector, in one pass over its short and long rows. The slices of a
/// split row each leave a partial sum, and the one that ends last adds them up in their own order.
/// So none waits, and the result does not depend on which that is.
template <class Value>
struct MultiplyPanel {
  using Scalar = ScalarOf<Value>;

  Sliced<Value, std::uint32_t> sliced;
  const std::int32_t* rows;
  const std::uint8_t* spans;
  const RowPart* parts;
  Scalar* partials;
  std::int32_t* arrivals;

  MultiplyPanel(const Panel& panel, const Operands<Scalar>& operands, std::byte* work_space,
                const WorkSpaceLayout& layout)
      : sliced(panel.slices, operands),
        rows(panel.rows.data),
        spans(panel.spans.data),
        parts(panel.parts.data),
        partials(reinterpret_cast<Scalar*>(work_space + layout.partials)),
        arrivals(reinterpret_cast<std::int32_t*>(work_space)) {}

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
  template <int Ahead, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void in_lanes(const Team& team, int64_t slice) const {
    const int width = sliced.gpu_lanes();
    auto* const sums = static_cast<Scalar*>(
        team.thread_scratch(0).get_shmem_aligned(width * sizeof(Scalar), sizeof(Scalar)));
    const auto lanes = Kokkos::ThreadVectorRange(team, width);
    const RowPart part = parts[slice];
    facet::detail::EarlyLoad<std::int32_t> row(rows + slice * width);
    facet::detail::EarlyLoad<std::uint8_t> span(spans + slice * width);
    Kokkos::parallel_for(lanes, [&](int lane) {
      row.start(lane);
      span.start(lane);
      sums[lane] = sliced.template sum_lane<Ahead, 1>(slice, lane, 0)[0];
    });
    if (part.count == 0) {
      return Kokkos::parallel_for(lanes,
                                  [&](int lane) { finish(row[lane], sums + lane, span[lane]); });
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
    Kokkos::single(Kokkos::PerThread(team), [&] { sliced.operands.store(row[0], 0, total); });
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

template <class Value, int Ahead>
struct SliceInLanes {
  MultiplyPanel<Value> panel;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, int64_t slice) const {
    panel.template in_lanes<Ahead>(team, slice);
  }
};

/// Queues a panel's product, with a slice for each warp, wavefront or sub-group. Without launch
/// bounds, the compiler would save registers by waiting for each load in turn.
template <class Exec, class Value>
void multiply_in_lanes(const Exec& exec, const MultiplyPanel<Value>& panel, bool more_threads) {
  const int lanes = panel.sliced.slice_lanes;
  const int64_t slices = panel.sliced.pieces / lanes;
  const std::size_t scratch = (lanes + 1) * sizeof(ScalarOf<Value>);  // With room to align.
  if (more_threads) {
    for_each_in_lanes<Kokkos::LaunchBounds<256, 6>>(exec, balanced_product_label, slices, lanes,
                                                    SliceInLanes<Value, 4>{panel}, scratch);
  } else {
    for_each_in_lanes<Kokkos::LaunchBounds<128, 8>>(exec, balanced_product_label, slices, lanes,
                                                    SliceInLanes<Value, 8>{panel}, scratch);
  }
}

}  // namespace facet::sparse::detail
