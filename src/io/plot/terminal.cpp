#include <facet/core/message.hpp>
#include <facet/exec/float_mode.hpp>
#include <facet/io/plot.hpp>

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "io/text.hpp"
#include "layout.hpp"

namespace facet::io {
namespace detail {
namespace {

/// Undoes `paint`.
std::string_view unpaint(Colors colors) { return colors == Colors::none ? "" : "\x1b[0m"; }

std::string repeated(std::string_view text, std::int64_t times) {
  std::string all;
  for (std::int64_t i = 0; i < times; ++i) all += text;
  return all;
}

std::string flush_right(const std::string& text, int width) {
  return repeated(" ", width - std::ssize(text)) + text;
}

int widest(const std::vector<std::string>& texts) {
  std::size_t width = 0;
  for (const std::string& text : texts) width = std::max(width, text.size());
  return static_cast<int>(width);
}

std::string paint(std::array<int, 3> color, Colors colors, bool background = false) {
  if (colors == Colors::none) return "";
  const auto [red, green, blue] = color;
  const char* start = background ? "\x1b[48;" : "\x1b[38;";
  if (colors == Colors::full) return message(start, "2;", red, ";", green, ";", blue, "m");
  // The levels of the 6 x 6 x 6 cube are 0, 95, 135, 175, 215 and 255.
  const auto level = [](int value) { return value < 48 ? 0 : std::max((value - 35) / 40, 1); };
  return message(start, "5;", 16 + 36 * level(red) + 6 * level(green) + level(blue), "m");
}

/// A bar of `length` characters, to the nearest eighth; a sliver shows that a sum is not zero.
std::string bar(double length, bool negative) {
  if (negative) return repeated("░", std::max(std::lround(length), 1L));
  constexpr std::array<std::string_view, 8> eighths{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto count = std::max(std::lround(length * 8), 1L);
  return repeated("█", count / 8).append(eighths.at(count % 8));
}

std::string draw_bars(const Plot& plot, const Terminal& terminal) {
  const Axis& axis = plot.axes[0];
  const std::int64_t least_group = (axis.bins() - 1) / std::max(terminal.rows, 1) + 1;
  // A group that divides the bins leaves no short last row.
  std::int64_t group = least_group;
  while (axis.bins() % group != 0 && group < 2 * least_group) ++group;
  if (axis.bins() % group != 0) group = least_group;

  std::vector<std::int64_t> at{0};
  std::vector<double> sums;
  std::vector<std::string> values;
  double greatest = 0;
  while (at.back() < axis.bins()) {
    const auto first = plot.values.begin() + at.back();
    at.push_back(std::min(at.back() + group, axis.bins()));
    sums.push_back(std::accumulate(first, plot.values.begin() + at.back(), 0.0));
    values.push_back(value_text(sums.back()));
    if (std::isfinite(sums.back())) greatest = std::max(greatest, std::abs(sums.back()));
  }
  const auto edges = edge_texts(axis, at);
  const int edge_width = widest(edges);
  const int value_width = widest(values);
  const int room = std::max(terminal.columns - 2 * edge_width - value_width - 8, 8);

  const std::string& label = axis.options().label;
  std::string text = printable(label.empty() ? plot.quantity : plot.quantity + " by " + label);
  text += '\n';
  for (std::size_t row = 0; row < sums.size(); ++row) {
    const bool closed = row + 1 == sums.size() && axis.options().include_upper;
    text += message("[", flush_right(edges[row], edge_width), ", ",
                    flush_right(edges[row + 1], edge_width), closed ? "]  " : ")  ",
                    flush_right(values[row], value_width));
    if (sums[row] != 0 && std::isfinite(sums[row])) {
      text += message(" ", paint({84, 140, 226}, terminal.colors),
                      bar(std::abs(sums[row]) / greatest * room, sums[row] < 0),
                      unpaint(terminal.colors));
    }
    text += '\n';
  }
  return text + printable(summary(plot, group == 1 ? "" : message(group, " bins a row"))) + '\n';
}

class HeatMap {
 public:
  HeatMap(const Plot& plot, const Terminal& terminal)
      : plot_(plot),
        colors_(terminal.colors),
        lines_(std::clamp(terminal.rows, 4, 24)),
        labels_(side_labels()),
        margin_(widest(labels_) + 1),
        width_(std::clamp(terminal.columns - margin_ - 2, 16, 4 * lines_)),
        // In color, the two halves of a character are two pixels.
        height_(colors_ == Colors::none ? lines_ : 2 * lines_),
        raster_(plot, width_, height_) {}

  [[nodiscard]] std::string draw() const {
    std::string text = printable(plot_.axes[1].options().label);
    if (!text.empty()) text += '\n';
    for (int line = lines_ - 1; line >= 0; --line) {
      text += message(flush_right(labels_[line], margin_ - 1), labels_[line].empty() ? " │" : " ┤");
      const std::size_t lower = strip_at(line * height_ / lines_);
      const std::size_t upper = strip_at((line + 1) * height_ / lines_ - 1);
      for (std::size_t x = 0; x < raster_.across.size(); ++x) {
        text += cells(raster_.at(x, upper), raster_.at(x, lower),
                      raster_.across[x].end - raster_.across[x].begin);
      }
      text += message(unpaint(colors_), "\n");
    }
    return text + bottom() + legend() +
           printable(summary(plot_, raster_.joined ? "means of neighbouring bins" : "")) + '\n';
  }

 private:
  [[nodiscard]] std::vector<std::string> side_labels() const {
    std::vector<std::string> labels(static_cast<std::size_t>(lines_));
    for (const Tick& tick : Scale(plot_.axes[1]).ticks(std::max(lines_ / 4, 2))) {
      labels[std::min(static_cast<int>(tick.position * lines_), lines_ - 1)] = tick.text;
    }
    return labels;
  }

  [[nodiscard]] std::size_t strip_at(int pixel) const {
    std::size_t y = 0;
    while (raster_.up[y].end <= pixel) ++y;
    return y;
  }

  [[nodiscard]] std::string cells(double upper, double lower, int count) const {
    if (colors_ == Colors::none) {
      if (!std::isfinite(upper)) return repeated("?", count);
      constexpr std::array<std::string_view, 6> shades{"·", ":", "░", "▒", "▓", "█"};
      const auto shade =
          std::min(static_cast<std::size_t>(raster_.level(upper) * 6), std::size_t{5});
      return repeated(upper == 0 ? " " : shades.at(shade), count);
    }
    const auto color = [&](double value) {
      return std::isfinite(value) ? heat_color(raster_.level(value)) : std::array{128, 128, 128};
    };
    return paint(color(upper), colors_) + paint(color(lower), colors_, true) + repeated("▀", count);
  }

  [[nodiscard]] std::string bottom() const {
    std::string rule = repeated(" ", margin_) + "└";
    std::string numbers;
    int drawn = 0;
    for (const Tick& tick : Scale(plot_.axes[0]).ticks(std::max(width_ / 12, 2))) {
      const int column = std::min(static_cast<int>(tick.position * width_), width_ - 1);
      const auto length = static_cast<int>(tick.text.size());
      const int start = std::max(std::min(column - length / 2, width_ - length) + margin_ + 1, 0);
      if (column < drawn || (!numbers.empty() && start <= std::ssize(numbers))) continue;
      rule += repeated("─", column - drawn) + "┬";
      drawn = column + 1;
      numbers += repeated(" ", start - std::ssize(numbers)) + tick.text;
    }
    std::string text = message(rule, repeated("─", width_ - drawn), "\n", numbers, "\n");
    const std::string label = printable(plot_.axes[0].options().label);
    if (label.empty()) return text;
    return text + repeated(" ", margin_ + 1 + (width_ - std::ssize(label)) / 2) + label + '\n';
  }

  [[nodiscard]] std::string legend() const {
    std::string text = message(printable(plot_.quantity), ": ", value_text(raster_.least), " ");
    constexpr int steps = 18;
    for (int i = 0; i < steps; ++i) {
      const double level = (i + 0.5) / steps;
      const double value = raster_.least * (1 - level) + raster_.most * level;
      text += cells(value, value, 1);
    }
    return message(text, unpaint(colors_), " ", value_text(raster_.most), "\n");
  }

  const Plot& plot_;
  Colors colors_;
  int lines_;
  std::vector<std::string> labels_;
  int margin_, width_, height_;
  Raster raster_;
};

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace
}  // namespace detail

Terminal terminal_of(std::FILE* stream) {
  Terminal terminal;
  if (isatty(fileno(stream)) == 0) return terminal;
  winsize size{};
  if (ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    terminal.columns = size.ws_col;
    terminal.rows = std::clamp(size.ws_row - 8, 20, terminal.rows);
  }
  if (detail::variable("NO_COLOR").empty() && detail::variable("TERM") != "dumb") {
    const std::string_view depth = detail::variable("COLORTERM");
    terminal.colors = depth == "truecolor" || depth == "24bit" ? Colors::full : Colors::indexed;
  }
  return terminal;
}

std::string draw_text(const Plot& plot, const Terminal& terminal) {
  const facet::detail::DefaultFloatMode mode;
  detail::check_plot(plot);
  const std::string title = plot.title.empty() ? "" : detail::printable(plot.title) + '\n';
  return title + (plot.axes.size() == 1 ? detail::draw_bars(plot, terminal)
                                        : detail::HeatMap(plot, terminal).draw());
}

}  // namespace facet::io
