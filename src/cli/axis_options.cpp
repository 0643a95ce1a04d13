#include "axis_options.hpp"

#include <facet/core/limits.hpp>
#include <facet/core/message.hpp>

#include <algorithm>
#include <cctype>
#include <map>

#include "core/parse_number.hpp"
#include "core/text.hpp"
#include "io/text.hpp"

namespace facet::cli {
namespace {

using detail::message;
using detail::trimmed;

/// The values of the options for one axis, by name.
using Options = std::map<std::string, std::vector<std::string>>;

template <class T>
std::optional<T> number(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return detail::parse_number<T>(text);
}

[[noreturn]] void refuse(std::string_view option, std::string_view value, std::string_view wanted) {
  throw ValueError(message(option, " takes ", wanted, ", not ", io::detail::json_string(value)));
}

double real(std::string_view option, std::string_view text) {
  const auto value = number<double>(text);
  if (!value) refuse(option, text, "numbers that a double can hold");
  return *value;
}

/// Parses a complex number as Python writes it: 2, 3j, 1-2.5e-3j.
Kokkos::complex<double> complex_edge(std::string_view text) {
  if (!text.ends_with('j')) return real("--edges", text);
  text.remove_suffix(1);
  for (std::size_t sign = 1; sign < text.size(); ++sign) {
    if ((text[sign] != '+' && text[sign] != '-') || std::tolower(text[sign - 1]) == 'e') continue;
    return {real("--edges", text.substr(0, sign)), real("--edges", text.substr(sign))};
  }
  return {0, real("--edges", text)};
}

/// Parses a double, and refuses a 64-bit integer that it would round.
double real_edge(std::string_view text) {
  const double value = real("--edges", text);
  const auto whole = number<std::uint64_t>(text.substr(text.starts_with('-') ? 1 : 0));
  const double size = std::abs(value);
  if (!whole || (size < 0x1p64 && static_cast<std::uint64_t>(size) == *whole)) return value;
  throw ValueError(message("--edges: ", text,
                           " stays exact only if all edges are integers that fit "
                           "one 64-bit type; add \".0\" to have it rounded"));
}

template <class T>
std::optional<Axis> integer_axis(const std::vector<std::string_view>& words,
                                 const AxisOptions& options) {
  std::vector<T> edges;
  for (const std::string_view word : words) {
    const auto edge = number<T>(word);
    if (!edge) return std::nullopt;
    edges.push_back(*edge);
  }
  return Axis::from_edges(edges, options);
}

Axis explicit_axis(std::string_view list, const AxisOptions& options) {
  std::vector<std::string_view> words = detail::split(list, ',');
  std::ranges::transform(words, words.begin(), trimmed);
  if (words.size() < 2) refuse("--edges", list, "at least 2 edges, with commas between");
  if (auto axis = integer_axis<std::int64_t>(words, options)) return *axis;
  if (auto axis = integer_axis<std::uint64_t>(words, options)) return *axis;
  const auto each = [&]<class T>(T (*parse)(std::string_view)) {
    std::vector<T> edges(words.size());
    std::transform(words.begin(), words.end(), edges.begin(), parse);
    return Axis::from_edges(edges, options);
  };
  return list.find('j') == std::string_view::npos ? each(real_edge) : each(complex_edge);
}

Outside outside_of(const std::string& text) {
  const auto* found = std::ranges::find(detail::outside_names, text);
  if (found == detail::outside_names.end()) refuse("--outside", text, "drop, clamp or flow");
  return static_cast<Outside>(found - detail::outside_names.begin());
}

RangeEnd range_end(std::string_view text) {
  if (const auto whole = number<std::int64_t>(text)) return *whole;
  if (const auto whole = number<std::uint64_t>(text)) return *whole;
  return real("--range", text);
}

Bins rule_or_count(const std::string& text, const BinOptions& options) {
  if (std::isalpha(static_cast<unsigned char>(text[0])) != 0) return {bin_rule(text), options};
  const std::int64_t count = number<std::int64_t>(text).value_or(0);
  if (count < 1 || count > limits::cells) {
    refuse("--bins", text, message("a rule, or a whole number from 1 to ", limits::cells));
  }
  return {count, options};
}

Bins bins_of(const Options& given, std::string label) {
  BinOptions options{.log = given.contains("--log"), .axis = {.label = std::move(label)}};
  if (given.contains("--outside")) options.axis.outside = outside_of(given.at("--outside")[0]);
  if (given.contains("--edges")) return explicit_axis(given.at("--edges")[0], options.axis);
  Bins bins = rule_or_count(given.contains("--bins") ? given.at("--bins")[0] : "10", options);
  if (!given.contains("--range")) return bins;
  const auto& ends = given.at("--range");
  return detail::with_range(bins, range_end(ends.at(0)), range_end(ends.at(1)));
}

bool clash(const std::string& first, const std::string& second) {
  return first != "--outside" && second != "--outside" &&
         (first == "--edges") != (second == "--edges");
}

void add(Options& options, const AxisOption& option, std::size_t axis) {
  for (const auto& [name, values] : options) {
    if (name == option.name) throw ValueError(message(name, " is given twice for axis ", axis));
    if (!clash(name, option.name)) continue;
    throw ValueError(message("axis ", axis, " has both ", name, " and ", option.name,
                             "; leave one out, or put each after its own --axis K"));
  }
  options.emplace(option.name, option.values);
}

/// Hands each option to its axes. Those after `--axis K` take the place of those before any.
std::vector<Options> distribute(const std::vector<AxisOption>& given, std::size_t rank) {
  const auto is_axis = [](const AxisOption& option) { return option.name == "--axis"; };
  const auto first_axis = std::find_if(given.begin(), given.end(), is_axis);
  std::vector<Options> general(rank);
  for (auto option = given.begin(); option != first_axis; ++option) {
    const auto same = [&](const AxisOption& other) { return other.name == option->name; };
    const auto uses = static_cast<std::size_t>(std::count_if(given.begin(), first_axis, same));
    const auto turn = static_cast<std::size_t>(std::count_if(given.begin(), option, same));
    if (uses != 1 && uses != rank) {
      throw ValueError(message(option->name, " is given ", uses, " times for ", rank,
                               rank == 1 ? " axis" : " axes",
                               "; give it once, once per axis, or after --axis K"));
    }
    for (std::size_t axis = 0; axis < rank; ++axis) {
      if (uses == 1 || axis == turn) add(general[axis], *option, axis);
    }
  }

  std::vector<Options> chosen(rank);
  std::size_t axis = 0;
  for (auto option = first_axis; option != given.end(); ++option) {
    if (is_axis(*option)) {
      axis = number<std::size_t>(option->values[0]).value_or(rank);
      if (axis >= rank) refuse("--axis", option->values[0], message("0 to ", rank - 1));
    } else {
      add(chosen[axis], *option, axis);
      std::erase_if(general[axis], [&](const auto& old) { return clash(old.first, option->name); });
    }
  }
  for (axis = 0; axis < rank; ++axis) chosen[axis].merge(general[axis]);
  return chosen;
}

}  // namespace

std::vector<Bins> requested_bins(const std::vector<AxisOption>& given,
                                 const std::vector<std::string>& labels) {
  const std::size_t rank = labels.size();
  if (rank > limits::rank) {
    throw LimitError(message(rank, " inputs are more than the limit of ", limits::rank, " axes"));
  }
  const auto options = distribute(given, rank);
  // A bad value is refused even where a later option takes its place.
  for (const AxisOption& option : given) {
    if (option.name == "--range") {
      for (const std::string& end : option.values) (void)range_end(end);
    } else {
      (void)bins_of({{option.name, option.values}}, "");
    }
  }
  std::vector<Bins> all;
  double cells = 1;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    all.push_back(bins_of(options[axis], labels[axis]));
    if (const auto* count = std::get_if<std::int64_t>(&all.back().choice())) {
      cells *= static_cast<double>(*count);
    }
  }
  if (cells > limits::cells) {
    throw LimitError(
        message("--bins gives ", cells, " cells, more than the limit of ", limits::cells));
  }
  return all;
}

}  // namespace facet::cli
