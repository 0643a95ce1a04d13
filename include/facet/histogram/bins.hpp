#pragma once

#include <facet/device/backend/spaces.hpp>
#include <facet/histogram/axis.hpp>
#include <facet/histogram/column.hpp>

#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace facet {

/// NumPy's rules for the number of uniform bins; `automatic` is its "auto".
enum class BinRule : std::uint8_t { automatic, fd, doane, scott, stone, rice, sturges, sqrt };

/// The rule with one of NumPy's names. Throws `ValueError`, which lists them.
BinRule bin_rule(std::string_view name);

/// For ends that are 64-bit integers, which doubles may round, use `Axis::uniform`.
struct Range {
  double lower;
  double upper;
};

/// The choices that an axis needs besides its number of bins.
struct BinOptions {
  /// Without one, it is the data's least and greatest value, rounded outward and ignoring NaN.
  std::optional<Range> range{};
  bool log = false;  ///< Log bins, which take a number and no rule.
  AxisOptions axis{};
};

/// An axis, or how to choose one from the data: `256`, `BinRule::fd`, `{64, {.log = true}}`.
class Bins {
 public:
  Bins(Axis axis) : choice_(std::move(axis)) {}
  Bins(BinRule rule, BinOptions options = {}) : choice_(rule), options_(std::move(options)) {}

  template <std::integral Count>
  Bins(Count count, BinOptions options = {})
      : choice_(static_cast<std::int64_t>(count)), options_(std::move(options)) {}

  [[nodiscard]] const std::variant<std::int64_t, BinRule, Axis>& choice() const { return choice_; }
  [[nodiscard]] const BinOptions& options() const { return options_; }

 private:
  std::variant<std::int64_t, BinRule, Axis> choice_;
  BinOptions options_;
};

namespace detail {
Axis choose_axis(const Instance& exec, const RawColumn& samples, const Bins& bins);
std::vector<double> unrounded_edges(const Axis& axis);

/// Gives a number of bins, or a rule, a range whose ends are never rounded. Throws `AxisError`.
Bins with_range(const Bins& bins, const RangeEnd& lower, const RangeEnd& upper);
}  // namespace detail

/// The axis that `bins` gives for these samples. It blocks if it has to look at them.
///
/// Empty data gives the range [0, 1], and constant data is widened by 0.5 each way, or by enough
/// for distinct edges. Throws `AxisError` if the range is infinite or too narrow, `LimitError` if a
/// rule asks for more than `limits::bins_by_rule`, and `TypeError` for complex samples.
template <ExecutionSpace Exec, ColumnOn<Exec> Samples>
[[nodiscard]] Axis choose_axis(const Exec& exec, const Samples& samples, const Bins& bins) {
  return detail::choose_axis(exec, detail::raw_column(samples), bins);
}

/// The edges of `choose_axis`. Throws `AxisError` if they are integers that doubles would round.
template <ExecutionSpace Exec, ColumnOn<Exec> Samples>
[[nodiscard]] std::vector<double> histogram_bin_edges(const Exec& exec, const Samples& samples,
                                                      const Bins& bins = 10) {
  return detail::unrounded_edges(facet::choose_axis(exec, samples, bins));
}

}  // namespace facet
