#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>

#include "../device/backend/warp.hpp"
#include "loop.hpp"
#include "product.hpp"

/// Summing the terms of a product.
namespace facet::sparse::detail {

using facet::detail::load_once;
using facet::detail::widen;

/// One sum per thread of a team, with its terms spread over the vector lanes.
template <class Sums>
struct TeamSums {
  Sums sums;
  int64_t count;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<Gpu>::member_type& team) const {
    using Scalar = typename Sums::Scalar;
    const int64_t i = int64_t{team.league_rank()} * team.team_size() + team.team_rank();
    if (i >= count) return;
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
  if constexpr (has_gpu) {
    const auto wanted = static_cast<unsigned>(std::clamp<int64_t>(terms / 4, 1, 32));
    const auto lanes = static_cast<int>(std::bit_floor(wanted));
    const int threads = 128 / lanes;
    const Kokkos::TeamPolicy<Gpu> policy(std::get<Gpu>(gpu), groups_of(threads, count), threads,
                                         lanes);
    Kokkos::parallel_for(label, policy, TeamSums<Sums>{sums, count});
  }
}

}  // namespace facet::sparse::detail
