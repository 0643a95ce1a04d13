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

/// Prints the cases that Facet was timed on, as Markdown: each contender's time, and the ratios.
void print_tables(std::ostream& out, std::span<const Case> cases, const Times& times);

}  // namespace facet::bench
