#pragma once

#include <facet/device/backend/spaces.hpp>
#include <facet/exec/dispatch.hpp>

#include "support/case.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace facet::bench {

/// Where the benchmarks run.
struct Setting {
  Instance exec;
  int shrink;  ///< Large inputs are halved so many times, to fit in memory.

  /// The length of a large input: 2^`on_host` or 2^`on_gpu`, shrunk.
  [[nodiscard]] std::int64_t length(int on_host, int on_gpu) const {
    return std::int64_t{1} << ((detail::is_host(exec) ? on_host : on_gpu) - shrink);
  }
};

// The suites. Their cases are timed in order, and destroyed before Kokkos stops.
void add_histogram_cases(const Setting& setting, std::vector<Case>& cases);
void add_sparse_cases(const Setting& setting, std::vector<Case>& cases);
void add_runtime_cases(const Setting& setting, std::vector<Case>& cases);
void add_survey_cases(const Setting& setting, std::vector<Case>& cases);
void add_graph_cases(const Setting& setting, std::vector<Case>& cases);

/// Bytes in the memory of an instance, aligned as a View's are.
using Bytes = std::span<const std::byte>;

template <class View>
Bytes bytes_of(const View& view) {
  return std::as_bytes(std::span(view.data(), view.span()));
}

/// A job that only reads `inputs` and writes `written` bytes, as fast as `exec` can.
Job move_bytes(const Instance& exec, std::vector<Bytes> inputs, std::size_t written = 0);

/// A seeded number in [0, 1), the same on every device.
KOKKOS_INLINE_FUNCTION double uniform(std::uint64_t seed, std::uint64_t i) {
  std::uint64_t bits = (i + 1) * 0x9e3779b97f4a7c15U + seed * 0xd1342543de82ef95U;
  bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27U) * 0x94d049bb133111ebU;
  return static_cast<double>((bits ^ bits >> 31U) >> 11U) * 0x1p-53;
}

}  // namespace facet::bench
