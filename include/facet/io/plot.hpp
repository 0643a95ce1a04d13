#pragma once

#include <facet/histogram/histogram.hpp>
#include <facet/io/detail/readable.hpp>

#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

namespace facet::io {

/// What a picture of a histogram shows: bars over one axis, or a heat map over two.
struct Plot {
  std::string title;
  std::string quantity;        ///< What the values are, such as "count".
  std::vector<Axis> axes;      ///< One or two. The first runs across a heat map.
  std::vector<double> values;  ///< One per bin, without flow bins; the last axis is fastest.
  double underflow = 0;        ///< The sum of the cells below the range of an axis.
  double overflow = 0;         ///< The sum of the other flow cells.
  Tallies tallies;
  std::vector<std::string> notes;  ///< Shown after the tallies.
};

namespace detail {
Plot plot_of(const facet::detail::State& host, int k);
}

/// The plot of weight `k`, or of its real part, summed over all axes past the second. It blocks.
/// Throws `ValueError` if there is no such weight, and as `Histogram::tallies` does.
template <class Sum, int Rank, class Memory, Reaches<Memory> Exec>
[[nodiscard]] Plot plot(const Exec& exec, const Histogram<Sum, Rank, Memory>& histogram,
                        int k = 0) {
  return detail::plot_of(detail::readable(exec, histogram).impl_state(), k);
}

enum class Colors : std::uint8_t { none, indexed, full };

/// The room and the colors that a drawing in text may use. The defaults suit a file or a pipe.
struct Terminal {
  int columns = 80;
  int rows = 64;  ///< The most bars, or lines of a heat map.
  Colors colors = Colors::none;
};

/// What `stream` is connected to. `NO_COLOR`, or a `TERM` of "dumb", turns colors off.
Terminal terminal_of(std::FILE* stream);

// Both drawings throw `ShapeError` if the plot's values do not fit its axes. Labels stay text:
// markup is escaped, and control characters are replaced.

/// Lines of UTF-8 text.
std::string draw_text(const Plot& plot, const Terminal& terminal = {});

/// An SVG document, whose size is bounded however many bins there are.
std::string draw_svg(const Plot& plot);

}  // namespace facet::io
