#include <facet/core/message.hpp>
#include <facet/io.hpp>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <iostream>

#include "axis_options.hpp"
#include "commands.hpp"
#include "feed.hpp"

namespace facet::cli {
namespace {

using detail::message;

enum class Format : std::uint8_t { none, json, svg };

Format format_of(const std::optional<std::string>& output) {
  if (!output) return Format::none;
  std::string name = *output;
  for (char& letter : name) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  if (name.ends_with(".json")) return Format::json;
  if (name.ends_with(".svg")) return Format::svg;
  throw ValueError(message("-o takes a name that ends in .json or .svg, not \"", *output, "\""));
}

/// Elements pair up in C order, so a flat array goes with any of its size. Two arrays with rows of
/// different lengths are more likely a mistake, such as a missing transpose.
void check_pair(const io::NpyFile& first, const io::NpyFile& second) {
  const auto squeezed = [](const io::NpyFile& file) {
    auto shape = file.shape();
    std::erase(shape, 1);
    return shape;
  };
  const auto describe = [](const io::NpyFile& file) {
    std::string shape;
    for (const auto extent : file.shape()) shape += message(shape.empty() ? "" : " x ", extent);
    return message(file.path().string(), " has ", shape.empty() ? "1" : shape);
  };
  const auto one = squeezed(first);
  const auto other = squeezed(second);
  if (first.size() == second.size() && (one == other || one.size() < 2 || other.size() < 2)) return;
  throw ShapeError(message(describe(first), " elements, but ", describe(second),
                           "; inputs and weights need one shape, or one length if they are flat"));
}

std::vector<io::NpyFile> open_files(const HistArguments& arguments) {
  std::vector<io::NpyFile> files(arguments.inputs.begin(), arguments.inputs.end());
  if (arguments.weights) files.emplace_back(*arguments.weights);
  for (std::size_t i = 0; i < files.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) check_pair(files[j], files[i]);
  }
  return files;
}

void report(const detail::State& histogram, const HistArguments& arguments, Format format) {
  if (format == Format::json) {
    io::OutputFile file(*arguments.output);
    io::detail::write_uhi(histogram, [&](std::string_view text) { file.write(text); });
    file.commit();
  }
  if (format == Format::svg || !arguments.json) {
    io::Plot plot = io::detail::plot_of(histogram, 0);
    plot.title.clear();
    if (arguments.weights) {
      plot.quantity = "sum of " + std::filesystem::path(*arguments.weights).stem().string();
    }
    if (format == Format::svg) io::write_file(*arguments.output, io::draw_svg(plot));
    if (!arguments.json) std::cout << io::draw_text(plot, io::terminal_of(stdout));
  }
  if (arguments.json)
    io::detail::write_uhi(histogram, [](std::string_view text) { std::cout << text; });
}

}  // namespace

void run_hist(const HistArguments& arguments) {
  const Format format = format_of(arguments.output);
  const std::vector<Bins> bins = requested_bins(arguments);
  std::vector<io::NpyFile> files = open_files(arguments);
  with_histogram(arguments.device, files, bins, [&](const AnyHistogram& on_host) {
    report(on_host.impl_state(), arguments, format);
  });
}

}  // namespace facet::cli
