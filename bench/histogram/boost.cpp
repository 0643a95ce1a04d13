#include "histogram/inputs.hpp"

#include <boost/core/span.hpp>
#include <boost/histogram.hpp>

namespace facet::bench {
namespace {

namespace bh = boost::histogram;

template <class Body>
void on_threads(int threads, const Body& body) {
  if (threads == 1) return body(0);
  Kokkos::parallel_for("boost", Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, threads),
                       body);
  Kokkos::DefaultHostExecutionSpace{}.fence();
}

template <class T, class Sum, class... Axes>
Job fill_copies(const Problem& problem, int threads, const Axes&... axes) {
  const auto empty = bh::make_histogram_with(bh::dense_storage<Sum>(), axes...);
  const auto copies =
      std::make_shared<std::vector<std::remove_const_t<decltype(empty)>>>(threads, empty);
  return [=] {
    on_threads(threads, [&](int thread) {
      const std::int64_t begin = problem.axes[0].size * thread / threads;
      const std::int64_t end = problem.axes[0].size * (thread + 1) / threads;
      const auto part = [&](const Input& array) {
        return boost::span<const T>(array.as<T>() + begin, end - begin);
      };
      std::array<boost::span<const T>, sizeof...(Axes)> columns;
      std::ranges::transform(problem.axes, columns.begin(), part);
      auto& copy = (*copies)[thread];
      if (thread > 0) copy.reset();
      if constexpr (std::integral<Sum>) {
        copy.fill(columns);
      } else {
        copy.fill(columns, bh::weight(part(problem.weights[0])));
      }
    });
    // Merging by ranges of cells, on all threads, is faster than Boost's own operator.
    const auto cells = static_cast<std::int64_t>(empty.size());
    on_threads(threads, [&](int thread) {
      auto& total = bh::unsafe_access::storage(copies->front());
      for (int other = 1; other < threads; ++other) {
        const auto& part = bh::unsafe_access::storage((*copies)[other]);
        for (std::int64_t i = cells * thread / threads; i < cells * (thread + 1) / threads; ++i)
          total[i] += part[i];
      }
    });
  };
}

}  // namespace

Job boost_histogram(const Problem& problem, int threads) {
  return problem.with_type([&]<class T>(T) {
    const auto fill = [&](const auto& axis) {
      return problem.weights.empty() ? fill_copies<T, std::int64_t>(problem, threads, axis)
                                     : fill_copies<T, double>(problem, threads, axis);
    };
    if (!problem.edges.empty()) {
      // Its edges must rise strictly, and in single precision a million of them still do.
      const std::vector<T> edges(problem.edges.begin(), problem.edges.end());
      return fill(bh::axis::variable<T, bh::axis::null_type>(edges));
    }
    const bh::axis::regular<T, bh::use_default, bh::axis::null_type> axis(problem.bins, 0, 1);
    if (problem.axes.size() == 2) return fill_copies<T, double>(problem, threads, axis, axis);
    if (problem.axes.size() == 3) return fill_copies<T, double>(problem, threads, axis, axis, axis);
    return fill(axis);
  });
}

}  // namespace facet::bench
