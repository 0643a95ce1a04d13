#include <facet/core/message.hpp>
#include <facet/exec/float_mode.hpp>
#include <facet/io/plot.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>

#include "layout.hpp"

namespace facet::io::detail {
namespace {

using facet::detail::message;
using facet::detail::to_text;

std::string rounded_text(double value, int digits) {
  std::array<char, 32> text{};
  const auto written = std::to_chars(text.data(), text.data() + text.size(), value + 0.0,
                                     std::chars_format::general, digits);
  return {text.data(), written.ptr};
}

bool has_flow(const Axis& axis) { return axis.options().outside == Outside::flow; }

bool has_even_bins(const Axis& axis) {
  const double least_width = (axis.upper() - axis.lower()) / static_cast<double>(axis.bins()) / 20;
  for (std::int64_t i = 0; i < axis.bins(); ++i) {
    if (axis.edge(i + 1) - axis.edge(i) < least_width) return false;
  }
  return true;
}

}  // namespace

Plot plot_of(const facet::detail::State& host, int k) {
  const facet::detail::DefaultFloatMode mode;
  const int channel = host.plane(k, false) * host.sums.components;
  Plot plot;
  plot.title = host.label;
  plot.quantity = has_integer_sums(host) ? "count" : "sum";
  plot.tallies = {host.sums.tallies[facet::detail::dropped_tally],
                  host.sums.tallies[facet::detail::nan_tally]};
  if (host.sums.components == 2) plot.notes.emplace_back("real part");
  std::int64_t inner = 1;
  std::string summed;
  for (const Axis& axis : host.axes) {
    if (plot.axes.size() < 2) {
      plot.axes.push_back(axis);
      continue;
    }
    inner *= axis.extent();
    const std::string& label = axis.options().label;
    summed += message(summed.empty() ? "summed over " : " and ",
                      label.empty() ? message("axis ", &axis - host.axes.data()) : label);
  }
  if (!summed.empty()) plot.notes.push_back(summed);

  const Axis& x = plot.axes[0];
  const bool flat = plot.axes.size() == 1;
  const std::int64_t x_bins = x.bins();
  const std::int64_t y_bins = flat ? 1 : plot.axes[1].bins();
  const int x_flow = has_flow(x) ? 1 : 0;
  const int y_flow = !flat && has_flow(plot.axes[1]) ? 1 : 0;
  plot.values.reserve(static_cast<std::size_t>(x_bins * y_bins));
  std::uint32_t cell = 0;
  for (std::int64_t i = -x_flow; i < x_bins + x_flow; ++i) {
    for (std::int64_t j = -y_flow; j < y_bins + y_flow; ++j) {
      double& sum = i < 0 || j < 0               ? plot.underflow
                    : i == x_bins || j == y_bins ? plot.overflow
                                                 : plot.values.emplace_back();
      for (std::int64_t rest = 0; rest < inner; ++rest) sum += rounded_sum(host, channel, cell++);
    }
  }
  return plot;
}

std::string value_text(double value) {
  if (std::isnan(value)) return "nan";
  const bool whole = std::abs(value) < 0x1p53 && value == std::floor(value);
  return rounded_text(value, whole ? 17 : 6);
}

std::vector<std::string> edge_texts(const Axis& axis, const std::vector<std::int64_t>& at) {
  std::vector<std::string> texts(at.size());
  // Edges get one digit more than it takes to tell them apart, so that even bins look even.
  const auto spell = [&](int digits) {
    std::transform(at.begin(), at.end(), texts.begin(), [&](std::int64_t i) {
      if (axis.edge_type() == ElementType::i64) return to_text(axis.edge<std::int64_t>(i));
      if (axis.edge_type() == ElementType::u64) return to_text(axis.edge<std::uint64_t>(i));
      const auto edge = axis.edge<Kokkos::complex<double>>(i);
      if (axis.edge_type() == ElementType::c128) {
        return message(edge.real(), edge.imag() < 0 ? "" : "+", edge.imag() + 0.0, "j");
      }
      // A uniform edge that misses zero only by rounding is shown as 0.
      const bool zero = axis.kind() == AxisKind::uniform && i > 0 && i < axis.bins() &&
                        std::abs(edge.real()) < 0x1p-50 * std::abs(axis.lower());
      if (axis.kind() == AxisKind::edges && to_text(edge.real()).size() < 10) {
        return to_text(edge.real());
      }
      const double size = std::abs(edge.real());
      const int whole_digits = size >= 1 && size < 1e6 ? static_cast<int>(std::log10(size)) + 1 : 0;
      return rounded_text(zero ? 0 : edge.real(), std::max(digits, whole_digits));
    });
  };
  const auto apart = [&] {
    for (std::size_t i = 1; i < at.size(); ++i) {
      if (texts[i] == texts[i - 1] && axis.edge(at[i]) != axis.edge(at[i - 1])) return false;
    }
    return true;
  };
  int digits = 3;
  for (spell(digits); digits < 16 && !apart();) spell(++digits);
  spell(digits + 1);
  return texts;
}

std::vector<Tick> round_ticks(double lower, double upper, int count) {
  const double half_span = upper / 2 - lower / 2;
  const double rough = half_span / count * 2;
  const double decade = std::pow(10.0, std::floor(std::log10(rough)));
  const double ratio = rough / decade;
  const double step = decade * (ratio < 1.5 ? 1 : ratio < 3.5 ? 2 : ratio < 7.5 ? 5 : 10);
  if (!std::isnormal(step)) return {{0, rounded_text(lower, 3)}, {1, rounded_text(upper, 3)}};
  std::vector<Tick> ticks;
  const double first = std::ceil(lower / step - 1e-9);
  for (int i = 0; first + i <= upper / step + 1e-9; ++i) {
    const double value = (first + i) * step;
    ticks.push_back({std::clamp((value / 2 - lower / 2) / half_span, 0.0, 1.0),
                     rounded_text(value, step >= 1e6 ? 6 : 8)});
  }
  return ticks;
}

Scale::Scale(Axis axis) : axis_(std::move(axis)) {
  const double span = axis_.upper() - axis_.lower();
  const double reach = std::max(std::abs(axis_.lower()), std::abs(axis_.upper()));
  // Round numbers in a narrow range far from zero would be no shorter than its edges.
  if (!std::isnormal(span) || span < 1e-4 * reach || axis_.edge_type() == ElementType::c128) return;
  if (axis_.kind() == AxisKind::log) {
    if (axis_.upper() >= 100 * axis_.lower() && axis_.lower() > 0) kind_ = Kind::log;
  } else if (axis_.kind() == AxisKind::uniform || has_even_bins(axis_)) {
    kind_ = Kind::linear;
  }
}

double Scale::position(std::int64_t edge) const {
  if (kind_ != Kind::linear) return static_cast<double>(edge) / static_cast<double>(axis_.bins());
  return (axis_.edge(edge) - axis_.lower()) / (axis_.upper() - axis_.lower());
}

std::vector<Tick> Scale::ticks(int count) const {
  if (kind_ == Kind::linear) return round_ticks(axis_.lower(), axis_.upper(), count);
  std::vector<Tick> ticks;
  if (kind_ == Kind::log) {
    const double lower = std::log10(axis_.lower());
    const double span = std::log10(axis_.upper()) - lower;
    const auto step = static_cast<int>(std::ceil(span / (count + 2)));
    for (int power = step * static_cast<int>(std::ceil(lower / step - 1e-9));
         power <= lower + span + 1e-9; power += step) {
      const bool plain = std::abs(power) <= 3;
      ticks.push_back({std::clamp((power - lower) / span, 0.0, 1.0),
                       plain ? rounded_text(std::pow(10.0, power), 6) : message("1e", power)});
    }
    return ticks;
  }
  // Long numbers need more room.
  const std::size_t length = edge_texts(axis_, {0, axis_.bins()})[1].size();
  const std::int64_t steps = std::min<std::int64_t>(length > 9 ? 2 : count + 1, axis_.bins());
  std::vector<std::int64_t> at;
  for (std::int64_t i = 0; i <= steps; ++i) at.push_back(i * axis_.bins() / steps);
  const auto texts = edge_texts(axis_, at);
  for (std::size_t i = 0; i < at.size(); ++i) ticks.push_back({position(at[i]), texts[i]});
  return ticks;
}

std::vector<Strip> Scale::strips(int pixels) const {
  std::vector<Strip> strips;
  Strip strip{};
  for (std::int64_t edge = 1; edge <= axis_.bins(); ++edge) {
    const auto end = static_cast<int>(std::lround(position(edge) * pixels));
    if (end == strip.begin) continue;
    strips.push_back({strip.first, edge, strip.begin, end});
    strip = {edge, edge, end, end};
  }
  strips.back().last = axis_.bins();
  return strips;
}

Raster::Raster(const Plot& plot, int width, int height)
    : across(Scale(plot.axes[0]).strips(width)),
      up(plot.axes.size() == 1 ? std::vector<Strip>{{0, 1, 0, height}}
                               : Scale(plot.axes[1]).strips(height)) {
  const std::int64_t stride = up.back().last;
  for (const Strip& x : across) {
    for (const Strip& y : up) {
      const auto bins = static_cast<double>((x.last - x.first) * (y.last - y.first));
      double& mean = means.emplace_back();
      for (std::int64_t i = x.first; i < x.last; ++i) {
        for (std::int64_t j = y.first; j < y.last; ++j) mean += plot.values[i * stride + j] / bins;
      }
      joined = joined || bins > 1;
      if (!std::isfinite(mean)) continue;
      least = std::min(least, mean);
      most = std::max(most, mean);
    }
  }
  if (most / 2 - least / 2 == 0) most = 1;
}

double Raster::level(double value) const {
  return (value / 2 - least / 2) / (most / 2 - least / 2);
}

std::array<int, 3> heat_color(double level) {
  constexpr std::array<std::array<double, 3>, 7> stops{{{16, 18, 48},
                                                        {48, 42, 122},
                                                        {112, 52, 156},
                                                        {184, 66, 140},
                                                        {238, 108, 96},
                                                        {252, 176, 88},
                                                        {254, 244, 186}}};
  const double place = std::clamp(level, 0.0, 1.0) * (stops.size() - 1);
  const auto below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  std::array<int, 3> color{};
  for (std::size_t i = 0; i < color.size(); ++i) {
    const double low = stops.at(below)[i];
    const double rise = stops.at(below + 1)[i] - low;
    color[i] = static_cast<int>(std::lround(low + rise * (place - static_cast<double>(below))));
  }
  return color;
}

void check_plot(const Plot& plot) {
  const std::size_t rank = plot.axes.size();
  if (rank != 1 && rank != 2) throw ShapeError(message("a plot has 1 or 2 axes, not ", rank));
  const std::int64_t bins = plot.axes[0].bins() * (rank == 2 ? plot.axes[1].bins() : 1);
  if (std::ssize(plot.values) == bins) return;
  throw ShapeError(message("a plot of ", bins, " bins has ", plot.values.size(), " values"));
}

std::string summary(const Plot& plot, const std::string& note) {
  std::string text =
      "total " + value_text(std::accumulate(plot.values.begin(), plot.values.end(), 0.0));
  if (std::any_of(plot.axes.begin(), plot.axes.end(), has_flow)) {
    text += message(", underflow ", value_text(plot.underflow), ", overflow ",
                    value_text(plot.overflow));
  }
  text += message(", dropped ", plot.tallies.dropped, ", NaN ", plot.tallies.nan);
  for (const std::string& more : plot.notes) text += "; " + more;
  return note.empty() ? text : text + "; " + note;
}

}  // namespace facet::io::detail
