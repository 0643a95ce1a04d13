#pragma once

#include <facet/io/plot.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

// What the drawings in text and in SVG share: where bins and ticks go, numbers, and colors.

namespace facet::io::detail {

/// A whole number in full, and any other to 6 digits.
std::string value_text(double value);

/// The edges `at`, with as few digits as keep them apart. Integer edges are exact.
std::vector<std::string> edge_texts(const Axis& axis, const std::vector<std::int64_t>& at);

struct Tick {
  double position;  ///< from 0 to 1
  std::string text;
};

/// About `count` round numbers from `lower` to `upper`, which are finite and differ.
std::vector<Tick> round_ticks(double lower, double upper, int count);

/// Some neighbouring bins, and the pixels that show them. Both ranges are half open.
struct Strip {
  std::int64_t first, last;
  int begin, end;
};

/// Places an axis between 0 and 1: by value, by logarithm, or, where its edges are infinite,
/// complex or so uneven that bins would vanish, with one width for all bins.
class Scale {
 public:
  explicit Scale(Axis axis);

  [[nodiscard]] std::vector<Tick> ticks(int count) const;

  /// Covers `pixels` pixels, with each bin in at least one strip.
  [[nodiscard]] std::vector<Strip> strips(int pixels) const;

 private:
  enum class Kind : std::uint8_t { linear, log, numbered };

  [[nodiscard]] double position(std::int64_t edge) const;

  Axis axis_;
  Kind kind_ = Kind::numbered;
};

/// A plot's values at the resolution of a picture: the mean of the bins where two strips cross.
struct Raster {
  Raster(const Plot& plot, int width, int height);

  [[nodiscard]] double at(std::size_t x, std::size_t y) const { return means[x * up.size() + y]; }

  /// Where a finite value lies from `least` to `most`, as 0 to 1.
  [[nodiscard]] double level(double value) const;

  std::vector<Strip> across, up;
  std::vector<double> means;
  double least = 0, most = 0;  ///< They differ, and cover 0 and all finite means.
  bool joined = false;         ///< Some strip has several bins.
};

/// Red, green and blue for a level from 0 to 1, rising in lightness.
std::array<int, 3> heat_color(double level);

/// Throws `ShapeError` unless the plot has one or two axes, and a value for each bin.
void check_plot(const Plot& plot);

/// "total 98, dropped 2, NaN 0", with any flow bins, the plot's notes and then `note`.
std::string summary(const Plot& plot, const std::string& note);

}  // namespace facet::io::detail
