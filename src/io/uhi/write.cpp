#include <facet/core/message.hpp>
#include <facet/exec/float_mode.hpp>
#include <facet/io/uhi.hpp>

#include <algorithm>
#include <cmath>
#include <span>

#include "core/parse_number.hpp"
#include "format.hpp"
#include "io/text.hpp"

// The text is streamed: a JSON library would hold a second copy of all cells, and write those that
// are not finite as null.

namespace facet::io::detail {
namespace {

using facet::detail::parse_number;
using facet::detail::State;
using facet::detail::to_text;

/// An infinity is a number past all doubles, which is valid JSON. NaN is spelt as Python does.
std::string json_number(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "1e999" : "-1e999";
  const std::string text = to_text(value);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string_view json_bool(bool value) { return value ? "true" : "false"; }

std::string exact_edge(const Axis& axis, std::int64_t i) {
  if (axis.edge_type() == ElementType::i64) return to_text(axis.edge<std::int64_t>(i));
  if (axis.edge_type() == ElementType::u64) return to_text(axis.edge<std::uint64_t>(i));
  if (axis.edge_type() == ElementType::f64) return to_text(axis.edge(i));
  const auto edge = axis.edge<Kokkos::complex<double>>(i);
  return message(edge.real(), " ", edge.imag());
}

class Writer {
 public:
  Writer(const State& state, const std::function<void(std::string_view)>& write)
      : state_(state), sums_(state.sums), write_(write) {}

  void write_document() {
    // The schema takes a file with the second name for a bare histogram.
    const bool usable = !state_.label.empty() && state_.label != "uhi_schema";
    const std::string name = usable ? state_.label : "histogram";
    for (int channel = 0; channel < sums_.weight_channels(); ++channel) {
      put(channel == 0 ? "{\n " : ",\n ",
          json_string(entry_name(name, channel / sums_.components, channel % sums_.components)),
          ": ");
      put_entry(channel);
    }
    put("\n}\n");
    write_(pending_);
  }

 private:
  template <class... Pieces>
  void put(const Pieces&... pieces) {
    (pending_.append(to_text(pieces)), ...);
    if (pending_.size() < 65536) return;
    write_(pending_);
    pending_.clear();
  }

  template <class Text>
  void put_list(std::int64_t count, std::string_view separator, const Text& text) {
    for (std::uint32_t i = 0; i < count; ++i) put(i == 0 ? "" : separator, text(i));
  }

  void put_entry(int channel) {
    put("{\n  \"uhi_schema\": 1,\n  \"metadata\": {\"label\": ", json_string(state_.label));
    // By default, boost-histogram takes a sum with no squares for its own variance.
    if (!sums_.squares) put(R"(, "_variance_known": )", json_bool(!state_.history.weighted));
    put("},\n");
    put(R"(  "writer_info": {"facet": {"format": )", uhi_format, R"(, "sum": ")",
        state_.type.reproducible ? "reproducible" : name(state_.type.element), R"(", "weights": )",
        state_.options.weights, R"(, "weight": )", channel / sums_.components, R"(, "part": )",
        channel % sums_.components, R"(, "dropped": )", sums_.tallies[facet::detail::dropped_tally],
        R"(, "nan": )", sums_.tallies[facet::detail::nan_tally]);
    const int squares = sums_.weight_channels() + channel;
    put(R"(, "checksum": ")", checksum(channel, squares).text(), "\"");
    facet::detail::RankSet ranks = state_.history.summed;
    ranks.add(state_.history.carried_over);
    if (!ranks.empty()) put(R"(, "ranks": ")", ranks_text(ranks), "\"");
    if (state_.type.reproducible) {
      put_exact("exact_values", channel);
      if (sums_.squares) put_exact("exact_variances", squares);
    }
    put("}},\n  \"axes\": [");
    for (const Axis& axis : state_.axes) {
      put(&axis == state_.axes.data() ? "\n   " : ",\n   ");
      put_axis(axis);
    }
    put("\n  ],\n  \"storage\": {\"type\": \"", storage_type(channel), "\",\n   \"values\": ");
    put_cells(channel, state_.axes, 0);
    if (sums_.squares) {
      put(",\n   \"variances\": ");
      put_cells(squares, state_.axes, 0);
    }
    put("}\n }");
  }

  void put_axis(const Axis& axis) {
    bool exact = true;
    // boost-histogram refuses a regular axis whose width overflows.
    if (axis.kind() == AxisKind::uniform && std::isfinite(axis.upper() - axis.lower())) {
      put(R"({"type": "regular", "lower": )", json_number(axis.lower()), R"(, "upper": )",
          json_number(axis.upper()), R"(, "bins": )", axis.bins());
    } else {
      const std::vector<double> edges = rising_edges(axis);
      exact = axis.edge_type() != ElementType::c128 && edges == axis.edges();
      // Integers that rise when rounded down may still meet when a reader rounds them to nearest.
      const auto is_small = [](double edge) { return std::abs(edge) < 0x1p53; };
      const bool integer = exact && axis.edge_type() != ElementType::f64;
      if (integer) exact = std::all_of(edges.begin(), edges.end(), is_small) || stay_apart(axis);
      put(R"({"type": "variable", "edges": [)");
      put_list(axis.bins() + 1, ", ", [&](std::int64_t i) {
        return integer && exact ? exact_edge(axis, i) : json_number(edges[i]);
      });
      put("]");
    }
    const AxisOptions& options = axis.options();
    const auto flow = json_bool(options.outside == Outside::flow);
    put(R"(, "underflow": )", flow, R"(, "overflow": )", flow, R"(, "circular": false,)");
    if (!options.label.empty()) put(R"( "metadata": {"label": )", json_string(options.label), "},");
    put("\n    ", R"("writer_info": {"facet": {"kind": ")",
        axis_kind_names.at(static_cast<std::size_t>(axis.kind())), R"(", "edge_type": ")",
        name(axis.edge_type()), R"(", "outside": ")",
        outside_names.at(static_cast<std::size_t>(options.outside)), R"(", "include_upper": )",
        json_bool(options.include_upper));
    if (!exact) {
      put(R"(, "exact_edges": ")");
      put_list(axis.bins() + 1, " ", [&](std::int64_t i) { return exact_edge(axis, i); });
      put("\"");
    }
    put("}}}");
  }

  static bool stay_apart(const Axis& axis) {
    const auto nearest = [&](std::int64_t i) { return *parse_number<double>(exact_edge(axis, i)); };
    for (std::int64_t i = 0; i < axis.bins(); ++i) {
      if (nearest(i) == nearest(i + 1)) return false;
    }
    return true;
  }

  /// The word of an integer sum, or the lowest digit of an exact one.
  [[nodiscard]] const std::int64_t* word(int channel, std::uint32_t cell) const {
    return static_cast<const std::int64_t*>(sums_.words) + sums_.word(channel, cell);
  }

  [[nodiscard]] std::string_view storage_type(int channel) const {
    if (sums_.squares) return "weighted";
    if (!has_integer_sums(state_)) return "double";
    // Readers keep "int" in signed integers.
    const bool too_large = state_.type.element == ElementType::u64 &&
                           std::ranges::min(std::span(word(channel, 0), sums_.cells)) < 0;
    return too_large ? "double" : "int";
  }

  [[nodiscard]] std::string sum_text(int channel, std::uint32_t cell) const {
    if (!has_integer_sums(state_)) return json_number(rounded_sum(state_, channel, cell));
    const std::int64_t sum = *word(channel, cell);
    return state_.type.element == ElementType::u64 ? to_text(static_cast<std::uint64_t>(sum))
                                                   : to_text(sum);
  }

  [[nodiscard]] Checksum checksum(int channel, int squares) const {
    Checksum checksum;
    for (std::uint32_t cell = 0; cell < sums_.cells; ++cell) {
      checksum.add(false, cell, rounded_sum(state_, channel, cell));
      if (sums_.squares) checksum.add(true, cell, rounded_sum(state_, squares, cell));
    }
    return checksum;
  }

  /// The nested lists over `axes`, for the flat index `outer` along the axes before them.
  void put_cells(int channel, std::span<const Axis> axes, std::uint32_t outer) {
    const auto extent = static_cast<std::uint32_t>(axes[0].extent());
    put("[");
    if (axes.size() == 1) {
      put_list(extent, ", ",
               [&](std::uint32_t i) { return sum_text(channel, outer * extent + i); });
    } else {
      for (std::uint32_t i = 0; i < extent; ++i) {
        put(i == 0 ? "" : ",\n    ");
        put_cells(channel, axes.subspan(1), outer * extent + i);
      }
    }
    put("]");
  }

  void put_exact(std::string_view key, int channel) {
    put(",\n   \"", key, "\": \"");
    put_list(sums_.cells, " ",
             [&](std::uint32_t cell) { return exact_text(word(channel, cell), sums_.cells); });
    put("\"");
  }

  const State& state_;
  const facet::detail::Sums& sums_;
  const std::function<void(std::string_view)>& write_;
  std::string pending_;
};

}  // namespace

void write_uhi(const State& host, const std::function<void(std::string_view)>& write) {
  const facet::detail::DefaultFloatMode mode;
  Writer(host, write).write_document();
}

}  // namespace facet::io::detail
