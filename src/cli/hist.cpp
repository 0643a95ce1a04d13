#include <facet/core/message.hpp>
#include <facet/io.hpp>

#include <iostream>

#include "axis_options.hpp"
#include "commands.hpp"
#include "feed.hpp"
#include "files.hpp"

namespace facet::cli {
namespace {

using detail::message;

enum class Format : std::uint8_t { none, json, svg };

Format format_of(const std::optional<std::string>& output) {
  if (!output) return Format::none;
  if (has_extension(*output, ".json")) return Format::json;
  if (has_extension(*output, ".svg")) return Format::svg;
  throw ValueError(message("-o takes a name that ends in .json or .svg, not \"", *output, "\""));
}

void report(const detail::State& histogram, const HistArguments& arguments, Format format,
            io::OutputFile* file, const std::optional<Quantity>& weights) {
  if (format == Format::json) {
    io::detail::write_uhi(histogram, [&](std::string_view text) { file->write(text); });
    file->commit();
  }
  if (format == Format::svg || !arguments.json) {
    io::Plot plot = io::detail::plot_of(histogram, 0);
    plot.title.clear();
    if (weights) plot.quantity = "sum of " + weights->label;
    if (format == Format::svg) {
      file->write(io::draw_svg(plot));
      file->commit();
    }
    if (!arguments.json) std::cout << io::draw_text(plot, io::terminal_of(stdout));
  }
  if (arguments.json)
    io::detail::write_uhi(histogram, [](std::string_view text) { std::cout << text; });
}

}  // namespace

void run_hist(const HistArguments& arguments) {
  const Format format = format_of(arguments.output);
  Quantities quantities(arguments);
  std::vector<std::string> labels;
  labels.reserve(quantities.axes.size());
  for (const Quantity& axis : quantities.axes) labels.push_back(axis.label);
  const std::vector<Bins> bins = requested_bins(arguments.axis_options, labels);
  Runtime runtime(arguments.device);
  const auto output = open_output(arguments.output);
  const AnyHistogram histogram = histogram_of(runtime, quantities, bins);
  require_unchanged_inputs();
  report(histogram.impl_state(), arguments, format, output.get(), quantities.weights);
  flush_standard_output();
}

}  // namespace facet::cli
