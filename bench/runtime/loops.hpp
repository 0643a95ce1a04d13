#pragma once

#include "support/bench.hpp"

#include <Kokkos_Core.hpp>
#include <cstdint>

// What a user would write with Kokkos alone.

namespace facet::bench {

template <class Exec>
auto all_of(const Exec& exec, std::int64_t size) {
  return Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>(exec, 0, size);
}

/// Seeded numbers from 0 up to `scale`.
template <class T, class Exec>
Kokkos::View<T*, Exec> drawn(const Exec& exec, std::int64_t size, int seed, double scale = 100) {
  const Kokkos::View<T*, Exec> view("input", size);
  Kokkos::parallel_for(
      all_of(exec, size),
      KOKKOS_LAMBDA(std::int64_t i) { view(i) = static_cast<T>(scale * uniform(seed, i)); });
  return view;
}

/// `out[i] = Formula{}(x, y, z, i)`.
template <class Formula, class T>
struct Loop {
  using Result = decltype(Formula{}(static_cast<const T*>(nullptr), static_cast<const T*>(nullptr),
                                    static_cast<const T*>(nullptr), std::int64_t{}));

  Result* out;
  const T *x, *y, *z;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { out[i] = Formula{}(x, y, z, i); }
};

#define FACET_FORMULA(Name, expression)                                                  \
  struct Name {                                                                          \
    template <class T>                                                                   \
    KOKKOS_FUNCTION auto operator()(const T* x, [[maybe_unused]] const T* y,             \
                                    [[maybe_unused]] const T* z, std::int64_t i) const { \
      return expression;                                                                 \
    }                                                                                    \
  }

inline constexpr std::int64_t row_length = 1024;

FACET_FORMULA(Add, static_cast<T>(x[i] + y[i]));
FACET_FORMULA(AddLiteral, x[i] + 2);
FACET_FORMULA(AddRow, x[i] + y[i % row_length]);
FACET_FORMULA(AddEveryOther, x[2 * i] + y[2 * i]);
FACET_FORMULA(Divide, x[i] / y[i]);
FACET_FORMULA(Less, x[i] < y[i]);
FACET_FORMULA(Where, reinterpret_cast<const bool*>(z)[i] ? x[i] : y[i]);
FACET_FORMULA(Widen, static_cast<double>(x[i]));
FACET_FORMULA(Sqrt, Kokkos::sqrt(x[i]));
FACET_FORMULA(Log, Kokkos::log(x[i]));
FACET_FORMULA(Sin, Kokkos::sin(x[i]));

#undef FACET_FORMULA

template <class Exec, class T>
void plain_sum(const Exec& exec, const Kokkos::View<T*, Exec>& x,
               const Kokkos::View<T, Exec>& result) {
  Kokkos::parallel_reduce(
      all_of(exec, x.size()), KOKKOS_LAMBDA(std::int64_t i, T& sum) { sum += x(i); }, result);
}

template <class Exec, class T>
void plain_max(const Exec& exec, const Kokkos::View<T*, Exec>& x,
               const Kokkos::View<T, Exec>& result) {
  Kokkos::parallel_reduce(
      all_of(exec, x.size()),
      KOKKOS_LAMBDA(std::int64_t i, T& most) { most = x(i) > most ? x(i) : most; },
      Kokkos::Max<T, typename Exec::memory_space>(result));
}

/// The CSR arrays of a matrix with seven entries in each row, in neighbouring columns.
template <class Exec>
void fill_band(const Exec& exec, const Kokkos::View<int*, Exec>& pointers,
               const Kokkos::View<int*, Exec>& columns) {
  const auto rows = static_cast<int>(pointers.size()) - 1;
  Kokkos::parallel_for(
      all_of(exec, rows), KOKKOS_LAMBDA(std::int64_t i) {
        const auto row = static_cast<int>(i);
        pointers(row + 1) = 7 * (row + 1);
        for (int k = 0; k < 7; ++k) columns(7 * row + k) = Kokkos::min(row, rows - 7) + k;
      });
}

}  // namespace facet::bench
