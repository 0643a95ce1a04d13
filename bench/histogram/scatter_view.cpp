#include "histogram/inputs.hpp"

#include <Kokkos_ScatterView.hpp>
#include <algorithm>

namespace facet::bench {
namespace {

template <class Sum, class T, class Exec, class Locate>
Job scatter(const Exec& exec, const Problem& problem, const Locate& locate) {
  const Kokkos::View<Sum*, Exec> sums("sums", problem.bins);
  return [=, copies = Kokkos::Experimental::create_scatter_view(sums)]() mutable {
    const T* samples = problem.axes[0].as<T>();
    const T* weights = problem.weights.empty() ? nullptr : problem.weights[0].as<T>();
    copies.reset_except(exec, sums);
    // Taking the access once per thread, not per sample, makes it several times as fast.
    const std::int64_t threads = exec.concurrency();
    const std::int64_t size = problem.axes[0].size;
    Kokkos::parallel_for(
        "scatter", Kokkos::RangePolicy<Exec>(exec, 0, threads), [&](std::int64_t thread) {
          const auto access = copies.access();
          const std::int64_t end = size * (thread + 1) / threads;
          for (std::int64_t i = size * thread / threads; i < end; ++i) {
            const T x = samples[i];
            if (x >= 0 && x < 1)
              access(locate(x)) += std::integral<Sum> ? Sum{1} : static_cast<Sum>(weights[i]);
          }
        });
    copies.contribute_into(exec, sums);
    exec.fence();
  };
}

template <class T, class Exec>
Job scatter_on(const Exec& exec, const Problem& problem) {
  const auto fill = [&](const auto& locate) {
    return problem.weights.empty() ? scatter<std::int64_t, T>(exec, problem, locate)
                                   : scatter<double, T>(exec, problem, locate);
  };
  if (problem.edges.empty()) {
    const auto bins = static_cast<int>(problem.bins);
    return fill([bins, scale = static_cast<T>(bins)](T x) {
      return std::min(static_cast<int>(x * scale), bins - 1);
    });
  }
  return fill([edges = std::vector<T>(problem.edges.begin(), problem.edges.end())](T x) {
    return std::upper_bound(edges.begin(), edges.end(), x) - edges.begin() - 1;
  });
}

}  // namespace

Job scatter_view(const Instance& exec, const Problem& problem) {
  return problem.with_type([&]<class T>(T) {
    return scatter_on<T>(std::get<Kokkos::DefaultHostExecutionSpace>(exec), problem);
  });
}

}  // namespace facet::bench
