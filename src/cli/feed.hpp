#pragma once

#include <facet/histogram/bins.hpp>
#include <facet/histogram/histogram.hpp>
#include <facet/io/npy.hpp>

#include <functional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace facet::cli {

template <class Sum>
using OnHost = Histogram<Sum, dynamic_rank, Kokkos::HostSpace>;

/// The type of the sums follows that of the weights, as in `facet::histogram`.
using Result = std::variant<OnHost<std::int64_t>, OnHost<std::uint64_t>, OnHost<double>,
                            OnHost<Kokkos::complex<double>>>;

/// Starts Kokkos on the best device that matches `request`, makes the histogram there, and gives
/// it to `use` while Kokkos runs. `files` are of one size: one for each of `bins`, then any
/// weights.
void with_histogram(const std::string& request, std::span<io::NpyFile> files,
                    const std::vector<Bins>& bins, const std::function<void(const Result&)>& use);

}  // namespace facet::cli
