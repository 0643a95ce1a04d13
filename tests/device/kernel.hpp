#pragma once

#include <facet/device/allocate.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>

namespace facet::test {

/// 0 + 1 + ... + 999, written by one kernel and summed by another.
template <class Exec, class Memory = typename Exec::memory_space>
std::int64_t sum_on(const Exec& exec) {
  const auto values = detail::allocate<Kokkos::View<int*, Memory>>(exec, "values", 1000);
  const Kokkos::RangePolicy<Exec> all(exec, 0, 1000);
  Kokkos::parallel_for("write", all, KOKKOS_LAMBDA(int i) { values(i) = i; });
  std::int64_t sum = 0;
  Kokkos::parallel_reduce(
      "sum", all, KOKKOS_LAMBDA(int i, std::int64_t& part) { part += values(i); }, sum);
  return sum;
}

inline constexpr std::int64_t expected_sum = 499'500;

}  // namespace facet::test
