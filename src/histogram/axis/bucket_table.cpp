#include "explicit.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

// Any line gives right answers, since the same line places the edges and the samples. The choices
// here only decide how often a guess is in doubt.

namespace facet::detail {
namespace {

constexpr double least_value = 0x1p-110;
constexpr double greatest_value = 0x1p110;

/// Keeps the bucket of NaN well below infinity.
constexpr std::uint32_t most_bucket_bits = 24;

std::uint32_t float_bits(double value) {
  return std::bit_cast<std::uint32_t>(
      static_cast<float>(std::clamp(value, least_value, greatest_value)));
}

/// A way to put the finite edges, from `first` to `last`, into buckets.
class Bucketing {
 public:
  Bucketing(double origin, double first, double last) {
    origin = std::max(origin, std::numeric_limits<double>::lowest());
    const double near = first - origin;
    const double far = last - origin;
    const bool moderate =
        near > least_value && far < greatest_value && std::abs(origin) < greatest_value;
    const double narrowed = moderate ? static_cast<float>(origin) : origin;
    takes_float_ = moderate && std::abs(narrowed - origin) <= near / 4;
    origin_ = takes_float_ ? narrowed : origin;
    if (!moderate && near > 0 && std::isfinite(far)) {
      slope_ = std::ldexp(1.0, std::clamp(-(std::ilogb(near) + std::ilogb(far)) / 2, -1000, 1000));
    }
    first_bits_ = key_bits(first);
    last_bits_ = key_bits(last);
  }

  /// The count includes four more: for keys below the edges, above them, NaN, and a sentinel.
  [[nodiscard]] std::size_t buckets() const {
    return (last_bits_ >> bucket_bits_) - (first_bits_ >> bucket_bits_) + 5;
  }

  /// Splits the buckets in two until few hold several edges, or there would be more than `most`.
  void refine(std::span<const double> edges, std::size_t most) {
    while (bucket_bits_ > 1 && 2 * buckets() <= most + 8 &&
           (buckets() < edges.size() || doubt(edges) > 0.002)) {
      --bucket_bits_;
    }
  }

  /// Estimates the fraction of samples in doubt. It is the fraction of edges in crowded buckets,
  /// lowered where many buckets are empty, since samples may be spread like edges or like buckets.
  [[nodiscard]] double doubt(std::span<const double> edges) const {
    const std::size_t step = edges.size() / 4096 + 1;
    std::size_t crowded = 0;
    for (std::size_t i = 1; i < edges.size(); i += step) {
      const std::uint32_t differing = key_bits(edges[i - 1]) ^ key_bits(edges[i]);
      crowded += edges[i - 1] < edges[i] && differing >> bucket_bits_ == 0 ? step : 0;
    }
    const auto count = static_cast<double>(edges.size());
    const double fraction = static_cast<double>(crowded) / count;
    return fraction * std::max(fraction, std::min(1.0, count / static_cast<double>(buckets())));
  }

  [[nodiscard]] Lookup lookup(std::size_t edge_count) const {
    Lookup lookup{};
    lookup.tabled = true;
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
    lookup.double_line = {origin_, slope_, 0, start(0), start(0), most, nan, certain};
    // Both lines give the same float: rounding a difference of floats twice does no harm.
    lookup.takes_float = takes_float_;
    if (takes_float_) {
      lookup.float_line = {
          static_cast<float>(origin_), 1, 0, start(0), start(0), most, nan, certain};
    }
    return lookup;
  }

 private:
  [[nodiscard]] std::uint32_t key_bits(double x) const {
    return float_bits((x - origin_) * slope_);
  }

  double origin_ = 0;
  double slope_ = 1;
  bool takes_float_ = false;
  std::uint32_t first_bits_ = 0, last_bits_ = 0;
  std::uint32_t bucket_bits_ = most_bucket_bits;
};

Bucketing best_bucketing(std::span<const double> edges) {
  const auto begin = std::ranges::find_if(edges, [](double edge) { return std::isfinite(edge); });
  const auto end = std::find_if(begin, edges.end(), [](double edge) { return std::isinf(edge); });
  const double first = begin == end ? 0 : *begin;
  const double last = begin == end ? 0 : *(end - 1);
  const auto second = std::upper_bound(begin, end, first);
  const double width = last > first ? last - first : std::max(std::abs(first), 1.0);

  // The candidates' buckets are even, widen away from zero, or widen away from the first edge.
  std::vector<Bucketing> candidates{{first - width, first, last}};
  if (first > 0) candidates.emplace_back(0, first, last);
  if (second != end) candidates.emplace_back(first - (*second - first), first, last);

  const std::size_t most = std::clamp<std::size_t>(8 * edges.size(), 4096, std::size_t{1} << 22U);
  for (Bucketing& bucketing : candidates) bucketing.refine(edges, most);
  return std::ranges::min(candidates, {}, [&](const Bucketing& bucketing) {
    return std::pair(std::max(bucketing.doubt(edges), 0.002), bucketing.buckets());
  });
}

}  // namespace

// An entry plus a sample's fraction is the sample's position in fixed point. In a bucket with one
// edge, the sum carries into the next position at that edge, and its fraction is zero just where
// the sample is too close to tell. In an empty bucket it is odd, and so never zero.
BucketTable make_bucket_table(std::span<const double> edges) {
  const Bucketing bucketing = best_bucketing(edges);
  BucketTable table{bucketing.lookup(edges.size()),
                    std::vector<std::uint32_t>(bucketing.buckets())};
  table.lookup.nudge = nudge_for(edges);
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
