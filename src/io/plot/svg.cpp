#include <facet/core/message.hpp>
#include <facet/exec/float_mode.hpp>
#include <facet/io/plot.hpp>

#include <algorithm>
#include <cmath>

#include "io/text.hpp"
#include "layout.hpp"

namespace facet::io {
namespace detail {
namespace {

// The frame, in pixels, and the room for one digit of a tick.
constexpr int width = 640;
constexpr int height = 384;
constexpr int digit_width = 8;

/// The colors of a heat map. One more stands for values that are not finite.
constexpr int shades = 48;

/// Printable, and with XML's markup escaped.
std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char& byte : printable(text)) {
    escaped += byte == '&'   ? "&amp;"
               : byte == '<' ? "&lt;"
               : byte == '>' ? "&gt;"
                             : std::string_view(&byte, 1);
  }
  return escaped;
}

/// The attribute that fills a path with a shade.
std::string fill_of(int shade) {
  if (shade == shades) return R"(fill="#808080")";
  const auto [red, green, blue] = heat_color(static_cast<double>(shade) / (shades - 1));
  return message("fill=\"rgb(", red, ",", green, ",", blue, ")\"");
}

int pixel(double fraction, int pixels) { return static_cast<int>(std::lround(fraction * pixels)); }

int room_for(const std::vector<Tick>& ticks) {
  std::size_t length = 0;
  for (const Tick& tick : ticks) length = std::max(length, tick.text.size());
  return static_cast<int>(length) * digit_width;
}

/// Draws in the frame's coordinates: (0, 0) is its top left corner.
class Figure {
 public:
  explicit Figure(const Plot& plot) : plot_(plot), raster_(plot, width, height) {}

  std::string draw() {
    const bool bars = plot_.axes.size() == 1;
    // Leave some room above the tallest bar.
    if (bars && raster_.most < 1e308) raster_.most *= 1.05;
    const auto levels = round_ticks(raster_.least, raster_.most, 6);
    const auto up = bars ? levels : Scale(plot_.axes[1]).ticks(6);
    const auto across = Scale(plot_.axes[0]).ticks(8);
    const int left = room_for(up) + 56;
    const int right = std::max(bars ? 28 : room_for(levels) + 88, room_for(across) / 2 + 8);
    const int top = plot_.title.empty() ? 24 : 52;

    if (bars) {
      draw_bars(levels);
    } else {
      draw_cells();
      draw_color_bar(levels, right);
    }
    draw_ticks(across, up);
    put_text(width / 2, height + 46, R"(class="label")", plot_.axes[0].options().label);
    put_upright(24 - left, bars ? plot_.quantity : plot_.axes[1].options().label);
    put_text(0, -18, R"(class="title")", plot_.title);
    put_text(0, height + 74, R"(class="note")",
             summary(plot_, raster_.joined ? "means of neighbouring bins" : ""));

    const int all_width = left + width + right;
    const int all_height = top + height + 90;
    return message(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width=")", all_width, R"(" height=")",
        all_height, R"(" viewBox="0 0 )", all_width, " ", all_height, "\">\n<style>\n",
        "text{font-family:Helvetica,Arial,'DejaVu Sans',sans-serif;font-size:13px;fill:#4a5261}\n",
        ".title{font-size:18px;font-weight:bold;fill:#1b2130}\n",
        ".label{font-size:15px;fill:#1b2130;text-anchor:middle}\n",
        ".note{font-size:12px;fill:#6b7382}\n", "path,rect{shape-rendering:crispEdges}\n</style>\n",
        R"(<rect width="100%" height="100%" fill="#fff"/>)", "\n<g transform=\"translate(", left,
        " ", top, ")\">\n", body_, "</g>\n</svg>\n");
  }

 private:
  void put_text(int x, int y, std::string_view attributes, std::string_view text) {
    if (text.empty()) return;
    body_ +=
        message("<text x=\"", x, "\" y=\"", y, "\" ", attributes, ">", xml_text(text), "</text>\n");
  }

  void put_upright(int x, std::string_view text) {
    put_text(-height / 2, x, R"svg(class="label" transform="rotate(-90)")svg", text);
  }

  void put_path(std::string_view attributes, const std::string& path) {
    if (!path.empty()) body_ += message("<path ", attributes, " d=\"", path, "\"/>\n");
  }

  static std::string box(int x, int y, int across, int down) {
    return message("M", x, " ", y, "h", across, "v", down, "h", -across, "z");
  }

  void draw_ticks(const std::vector<Tick>& across, const std::vector<Tick>& up) {
    std::string marks = message("M0 0V", height, "H", width);
    for (const Tick& tick : across) {
      const int x = pixel(tick.position, width);
      marks += message("M", x, " ", height, "v5");
      put_text(x, height + 21, R"(text-anchor="middle")", tick.text);
    }
    for (const Tick& tick : up) {
      const int y = height - pixel(tick.position, height);
      marks += message("M0 ", y, "h-5");
      put_text(-9, y + 4, R"(text-anchor="end")", tick.text);
    }
    put_path(R"(fill="none" stroke="#4a5261")", marks);
  }

  void draw_bars(const std::vector<Tick>& levels) {
    std::string grid;
    for (const Tick& tick : levels) {
      grid += message("M0 ", height - pixel(tick.position, height), "h", width);
    }
    put_path(R"(stroke="#e4e7ed")", grid);
    const int zero = height - pixel(raster_.level(0), height);
    std::string bars;
    std::string unknown;
    for (std::size_t x = 0; x < raster_.across.size(); ++x) {
      const Strip& strip = raster_.across[x];
      const int room = strip.end - strip.begin;
      const int thickness = width / std::ssize(raster_.across) >= 6 ? std::max(room - 1, 1) : room;
      const double value = raster_.at(x, 0);
      if (!std::isfinite(value)) {
        unknown += box(strip.begin, 0, thickness, height);
      } else if (value != 0) {
        const int length =
            std::max(std::abs(height - pixel(raster_.level(value), height) - zero), 1);
        bars += box(strip.begin, zero, thickness, value > 0 ? -length : length);
      }
    }
    put_path(R"(fill="#4676cd")", bars);
    put_path(R"(fill="#808080" opacity="0.3")", unknown);
  }

  [[nodiscard]] int shade_at(std::size_t x, std::size_t y) const {
    const double value = raster_.at(x, y);
    if (!std::isfinite(value)) return shades;
    // Only the least value gets the darkest shade, so that a bin with one sample shows.
    return static_cast<int>(std::ceil(raster_.level(value) * (shades - 1)));
  }

  /// To keep the file small, each shade is one path, with one box for each of its runs in a row.
  void draw_cells() {
    std::vector<std::string> paths(shades + 1);
    paths[0] = box(0, 0, width, height);
    for (std::size_t y = 0; y < raster_.up.size(); ++y) {
      const Strip& row = raster_.up[y];
      for (std::size_t x = 0; x < raster_.across.size();) {
        const int shade = shade_at(x, y);
        const int begin = raster_.across[x].begin;
        while (x < raster_.across.size() && shade_at(x, y) == shade) ++x;
        if (shade == 0) continue;
        paths[shade] +=
            box(begin, height - row.end, raster_.across[x - 1].end - begin, row.end - row.begin);
      }
    }
    for (int shade = 0; shade <= shades; ++shade) put_path(fill_of(shade), paths[shade]);
  }

  void draw_color_bar(const std::vector<Tick>& levels, int right) {
    constexpr int x = width + 18;
    constexpr int step = height / shades;
    for (int shade = 0; shade < shades; ++shade) {
      put_path(fill_of(shade), box(x, height - shade * step, 14, -step));
    }
    std::string marks;
    for (const Tick& tick : levels) {
      const int y = height - pixel(tick.position, height);
      marks += message("M", x + 14, " ", y, "h4");
      put_text(x + 22, y + 4, R"(text-anchor="start")", tick.text);
    }
    put_path(R"(stroke="#4a5261")", marks);
    put_upright(width + right - 20, plot_.quantity);
  }

  const Plot& plot_;
  Raster raster_;
  std::string body_;
};

}  // namespace
}  // namespace detail

std::string draw_svg(const Plot& plot) {
  const facet::detail::DefaultFloatMode mode;
  detail::check_plot(plot);
  return detail::Figure(plot).draw();
}

}  // namespace facet::io
