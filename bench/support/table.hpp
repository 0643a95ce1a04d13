#pragma once

#include "support/case.hpp"

#include <iosfwd>
#include <map>
#include <span>
#include <string>

namespace facet::bench {

/// Seconds per call, by `table/case` and then by contender. One that a case does not list is a
/// peer.
using Times = std::map<std::string, std::map<std::string, double>>;

struct Result {
  const Case* job;
  std::map<std::string, double> times;
  double facet = 0;
  std::optional<double> speedup{}, over_floor{}, over_lambda{};

  /// Nothing, if what the target speaks of was not measured.
  [[nodiscard]] std::optional<bool> met() const;
};

/// Of the cases that Facet was timed on.
std::vector<Result> results_of(std::span<const Case> cases, const Times& times);

/// As Markdown: each contender's time, and the ratios.
void print_tables(std::ostream& out, std::span<const Result> results);

}  // namespace facet::bench
