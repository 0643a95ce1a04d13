#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>

#include "../exec/backend/warp.hpp"
#include "loop.hpp"
#include "product.hpp"

/// Summing the terms of a product.
namespace facet::sparse::detail {

using facet::detail::load_once;
using facet::detail::widen;

using GpuTeam = Kokkos::TeamPolicy<Gpu>::member_type;

template <class Body>
struct ItemPerThread {
  Body body;
  int64_t count;

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    const int64_t i = int64_t{team.league_rank()} * team.team_size() + team.team_rank();
    if (i < count) body(team, i);
  }
};

/// Runs `body(team, i)` for each i in [0, count), in a team's thread with so many vector lanes
/// and bytes of scratch.
template <class Bounds = Kokkos::LaunchBounds<128>, class Body>
void for_each_in_lanes(const Instance& gpu, const char* label, int64_t count, int lanes,
                       const Body& body, std::size_t scratch = 0) {
  if constexpr (has_gpu) {
    const int threads = static_cast<int>(Bounds::maxTperB) / lanes;
    Kokkos::TeamPolicy<Gpu, Bounds> policy(std::get<Gpu>(gpu), divide_up(count, threads), threads,
                                           lanes);
    policy.set_scratch_size(0, Kokkos::PerThread(scratch));
    Kokkos::parallel_for(label, policy, ItemPerThread<Body>{body, count});
  }
}

/// Spreads the terms of a sum over the vector lanes.
template <class Sums>
struct SumInLanes {
  Sums sums;

  KOKKOS_FUNCTION void operator()(const GpuTeam& team, int64_t i) const {
    using Scalar = typename Sums::Scalar;
    const auto sum = sums(i);
    Scalar total{};
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, sum.first, sum.last),
        [&](int64_t k, Scalar& partial) { partial += sums.term(sum, k); }, total);
    Kokkos::single(Kokkos::PerThread(team), [&] { sums.finish(sum, total); });
  }
};

/// One element of y, and the range of its terms.
struct Sum {
  int64_t row;
  int64_t vector;
  int64_t first;
  int64_t last;
};

/// Computes `count` sums of about so many `terms` on a GPU. `sums(i)` describes one as a `Sum`,
/// `sums.term(sum, k)` is one of its terms, and `sums.finish(sum, total)` takes the result.
template <class Sums>
void sum_on_gpu(const Instance& gpu, const char* label, int64_t count, int64_t terms,
                const Sums& sums) {
  const auto lanes = std::bit_floor(static_cast<unsigned>(std::clamp<int64_t>(terms / 4, 1, 32)));
  for_each_in_lanes(gpu, label, count, static_cast<int>(lanes), SumInLanes<Sums>{sums});
}

}  // namespace facet::sparse::detail
