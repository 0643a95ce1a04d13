#include "axis_data.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

// Any line gives right answers, since the same line places the edges and the samples. The choices
// here only decide how often a guess is in doubt.

namespace facet::detail {
namespace {

constexpr double least_key = 0x1p-110;
constexpr double greatest_key = 0x1p110;

/// Keeps the bucket of NaN well below infinity.
constexpr std::uint32_t most_bucket_bits = 24;

std::uint32_t bits_of(double key) {
  return std::bit_cast<std::uint32_t>(static_cast<float>(std::clamp(key, least_key, greatest_key)));
}

/// A way to put the finite edges, from `first` to `last`, into buckets.
class Plan {
 public:
  Plan(double origin, double first, double last) {
    origin = std::max(origin, std::numeric_limits<double>::lowest());
    const double near = first - origin;
    const double far = last - origin;
    const bool moderate = near > least_key && far < greatest_key && std::abs(origin) < greatest_key;
    const double narrowed = moderate ? static_cast<float>(origin) : origin;
    takes_float_ = moderate && std::abs(narrowed - origin) <= near / 4;
    origin_ = takes_float_ ? narrowed : origin;
    if (!moderate && near > 0 && std::isfinite(far)) {
      slope_ = std::ldexp(1.0, std::clamp(-(std::ilogb(near) + std::ilogb(far)) / 2, -1000, 1000));
    }
    first_bits_ = key_bits(first);
    last_bits_ = key_bits(last);
  }

  /// With one bucket each for what is below the edges, what is above them and NaN, and an end.
  [[nodiscard]] std::size_t buckets() const {
    return (last_bits_ >> bucket_bits_) - (first_bits_ >> bucket_bits_) + 5;
  }

  /// Halves the buckets until few edges share one, or there would be more than `most`.
  void refine(std::span<const double> edges, std::size_t most) {
    while (bucket_bits_ > 1 && 2 * buckets() <= most + 8 &&
           (buckets() < edges.size() || doubt(edges) > 0.002)) {
      --bucket_bits_;
    }
  }

  /// An estimate of the share of samples in doubt: the share of edges in crowded buckets, less so
  /// as more buckets are empty. Samples may be spread like the edges or like the buckets.
  [[nodiscard]] double doubt(std::span<const double> edges) const {
    const std::size_t step = edges.size() / 4096 + 1;
    std::size_t crowded = 0;
    for (std::size_t i = 1; i < edges.size(); i += step) {
      const std::uint32_t differing = key_bits(edges[i - 1]) ^ key_bits(edges[i]);
      crowded += edges[i - 1] < edges[i] && differing >> bucket_bits_ == 0 ? step : 0;
    }
    const auto count = static_cast<double>(edges.size());
    const double share = static_cast<double>(crowded) / count;
    return share * std::max(share, std::min(1.0, count / static_cast<double>(buckets())));
  }

  [[nodiscard]] Lookup lookup(std::size_t edge_count) const {
    Lookup lookup{};
    lookup.bucket_bits = bucket_bits_;
    lookup.base = ((first_bits_ >> bucket_bits_) - 1) << bucket_bits_;
    const int room = 31 - static_cast<int>(std::bit_width(edge_count + 2));
    lookup.fraction_bits = room < 2 ? 0 : std::min<std::uint32_t>(room, bucket_bits_ + 1);
    const auto start = [&](std::size_t bucket) {
      return std::bit_cast<float>(lookup.base + static_cast<std::uint32_t>(bucket << bucket_bits_));
    };
    const auto certain = static_cast<std::int32_t>(
        lookup.fraction_bits == 0 ? 0 : Lookup::crowded | ((1U << lookup.fraction_bits) - 1));
    const float most = start(buckets() - 3);
    const float nan = start(buckets() - 2);
    lookup.wide = {origin_, slope_, 0, start(0), start(0), most, nan, certain};
    // Both lines give the same float: rounding a difference of floats twice does no harm.
    lookup.takes_float = takes_float_;
    if (takes_float_) {
      lookup.narrow = {static_cast<float>(origin_), 1, 0, start(0), start(0), most, nan, certain};
    }
    return lookup;
  }

 private:
  [[nodiscard]] std::uint32_t key_bits(double x) const { return bits_of((x - origin_) * slope_); }

  double origin_ = 0;
  double slope_ = 1;
  bool takes_float_ = false;
  std::uint32_t first_bits_ = 0, last_bits_ = 0;
  std::uint32_t bucket_bits_ = most_bucket_bits;
};

Plan best_plan(std::span<const double> edges) {
  const auto begin = std::ranges::find_if(edges, [](double edge) { return std::isfinite(edge); });
  const auto end = std::find_if(begin, edges.end(), [](double edge) { return std::isinf(edge); });
  const double first = begin == end ? 0 : *begin;
  const double last = begin == end ? 0 : *(end - 1);
  const auto second = std::upper_bound(begin, end, first);
  const double width = last > first ? last - first : std::max(std::abs(first), 1.0);

  // Buckets that are even, that widen from zero, and that widen from the first edge.
  std::vector<Plan> plans{{first - width, first, last}};
  if (first > 0) plans.emplace_back(0, first, last);
  if (second != end) plans.emplace_back(first - (*second - first), first, last);

  const std::size_t most = std::clamp<std::size_t>(8 * edges.size(), 4096, std::size_t{1} << 22U);
  for (Plan& plan : plans) plan.refine(edges, most);
  return std::ranges::min(plans, {}, [&](const Plan& plan) {
    return std::pair(std::max(plan.doubt(edges), 0.002), plan.buckets());
  });
}

}  // namespace

// An entry plus a sample's fraction is the sample's position in fixed point. In a bucket with one
// edge, the sum carries into the next position at that edge, and its fraction is zero just where
// the sample is too close to tell. In an empty bucket it is odd, and so never zero.
EdgeTable make_edge_table(std::span<const double> edges) {
  const Plan plan = best_plan(edges);
  EdgeTable table{plan.lookup(edges.size()), std::vector<std::uint32_t>(plan.buckets())};
  const std::uint32_t bits = table.lookup.fraction_bits;
  const std::uint32_t odd = bits == 0 ? 0 : 1;

  std::size_t filled = 0;
  // No sample is below minus infinity, so those that share its bucket need not be in doubt.
  const auto lowest = std::ranges::upper_bound(edges, -std::numeric_limits<double>::infinity());
  for (auto i = static_cast<std::size_t>(lowest - edges.begin()); i < edges.size(); ++i) {
    const std::uint32_t place = table.lookup.bits_of(edges[i]);
    const std::size_t bucket = table.lookup.bucket_of(place);
    if (bucket < filled) {
      table.buckets[bucket] |= Lookup::crowded;
      continue;
    }
    const auto position = static_cast<std::uint32_t>(i) << bits;
    while (filled < bucket) table.buckets[filled++] = position + odd;
    table.buckets[filled++] = position + (odd << bits) - table.lookup.fraction_of(place);
  }
  // A position can be 2^31 only with no fraction, where it just bounds a search that ends sooner.
  const auto entry = [&](std::size_t position) {
    return static_cast<std::uint32_t>(std::min<std::size_t>(position, ~Lookup::crowded) << bits) +
           odd;
  };
  std::fill(table.buckets.begin() + static_cast<std::ptrdiff_t>(filled), table.buckets.end(),
            entry(edges.size()));
  table.buckets[table.buckets.size() - 2] = entry(edges.size() + 1);
  return table;
}

}  // namespace facet::detail
