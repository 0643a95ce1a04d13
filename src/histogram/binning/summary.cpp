#include "summary.hpp"

#include "exec/reduce.hpp"
#include "histogram/fill/fill.hpp"
#include "histogram/fill/team/column_tile.hpp"

namespace facet::detail {
namespace {

/// The least and greatest of some numbers. No comparison with NaN holds, so it changes neither.
template <class T>
struct Bounds {
  T least, greatest;

  KOKKOS_FUNCTION static Bounds none() {
    if constexpr (std::integral<T>) {
      return {Kokkos::Experimental::finite_max_v<T>, Kokkos::Experimental::finite_min_v<T>};
    } else {
      return {Kokkos::Experimental::infinity_v<T>, -Kokkos::Experimental::infinity_v<T>};
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void include(T low, T high) {
    least = low < least ? low : least;
    greatest = high > greatest ? high : greatest;
  }
};

/// The type in which samples are compared: their own, except for `bool` and 16-bit floats.
template <class T>
using Compared = std::conditional_t<std::same_as<T, bool>, std::uint8_t, decltype(promote(T{}))>;

struct FindExtremes {
  using value_type = Bounds<Exact>;  // NOLINT(readability-identifier-naming)

  RawColumn column;

  KOKKOS_FUNCTION void init(value_type& all) const {
    all = {{Bounds<double>::none().least}, {Bounds<double>::none().greatest}};
  }

  KOKKOS_FUNCTION void join(value_type& all, const value_type& partial) const {
    if (partial.least < all.least) all.least = partial.least;
    if (all.greatest < partial.greatest) all.greatest = partial.greatest;
  }

  template <class T>
  KOKKOS_FUNCTION void include(value_type& all, Bounds<T> partial) const {
    if (partial.least <= partial.greatest)
      join(all, {to_exact(partial.least), to_exact(partial.greatest)});
  }

  KOKKOS_FUNCTION void in_thread(int thread, int threads, value_type& all) const {
    visit_real(column, [&](const auto* data) {
      using T = Compared<std::remove_cvref_t<decltype(*data)>>;
      auto bounds = Bounds<T>::none();
      for_each_tile<TilePlace<tile_size>>({0, column.size}, thread, threads, [&](const auto& tile) {
        T values[tile_size];
        load(data, column.stride, tile, values, [](auto x) -> T { return promote(x); });
        FACET_UNROLL
        for (int i = 0; i < tile_size; ++i) bounds.include(values[i], values[i]);
      });
      include(all, bounds);
    });
  }

  void in_share(Share share, value_type& all) const {
    visit_real(column, [&]<class Stored>(const Stored* data) {
      using T = Compared<Stored>;
      // Each SIMD lane has its own bounds, so the loop vectorises without fast math and skips NaN.
      constexpr int lanes = 128 / sizeof(T);
      T least[lanes];
      T greatest[lanes];
      auto bounds = Bounds<T>::none();
      std::fill_n(least, lanes, bounds.least);
      std::fill_n(greatest, lanes, bounds.greatest);
      std::int64_t i = share.begin;
      for (; column.stride == 1 && i + lanes <= share.end; i += lanes) {
        FACET_SIMD()
        for (int lane = 0; lane < lanes; ++lane) {
          const T x = promote(data[i + lane]);
          least[lane] = x < least[lane] ? x : least[lane];
          greatest[lane] = x > greatest[lane] ? x : greatest[lane];
        }
      }
      for (int lane = 0; lane < lanes; ++lane) bounds.include(least[lane], greatest[lane]);
      for (; i < share.end; ++i) {
        const T x = promote(data[i * column.stride]);
        bounds.include(x, x);
      }
      include(all, bounds);
    });
  }
};

struct FindMoments {
  using value_type = Moments;  // NOLINT(readability-identifier-naming)

  RawColumn column;
  Range range;
  double centre, unit;

  KOKKOS_FUNCTION void init(Moments& all) const {
    all = {0, Bounds<double>::none().least, Bounds<double>::none().greatest, {}};
  }

  KOKKOS_FUNCTION void join(Moments& all, const Moments& partial) const {
    all.count += partial.count;
    all.least = Kokkos::min(all.least, partial.least);
    all.greatest = Kokkos::max(all.greatest, partial.greatest);
    for (int i = 0; i < 3; ++i) all.sums[i] += partial.sums[i];
  }

  KOKKOS_FUNCTION void include(std::int64_t i, Moments& all) const {
    const Exact x = exact_at(column, i);
    if (!(x.major >= range.lower) || Exact{range.upper} < x) return;
    const double scaled = x.major / unit - centre / unit;
    join(all, {1, x.major, x.major, {scaled, scaled * scaled, scaled * scaled * scaled}});
  }
};

}  // namespace

Extremes find_extremes(const Instance& exec, const RawColumn& samples) {
  check_ordered(exec, samples);
  const auto bounds = reduce(exec, "facet::range", samples.size, FindExtremes{samples});
  return {bounds.least, bounds.greatest};
}

Moments find_moments(const Instance& exec, const RawColumn& samples, Range range, double centre,
                     double unit) {
  return reduce_items(exec, "facet::moments", samples.size,
                      FindMoments{samples, range, centre, unit});
}

}  // namespace facet::detail
