#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <limits>
#include <map>
#include <set>

// What the sums of a histogram cannot tell about its samples: whether they had weights, and whether
// another MPI rank may hold the same ones.

namespace facet::detail {

/// Ranks of `MPI_COMM_WORLD`, stored as ranges.
class RankSet {
 public:
  /// Every rank, however many a run has.
  static RankSet all() {
    RankSet ranks;
    ranks.add(0, std::numeric_limits<int>::max());
    return ranks;
  }

  /// Adds the ranks in [begin, end).
  void add(int begin, int end) {
    auto range = ranges_.upper_bound(begin);
    if (range == ranges_.begin() || (--range)->second < begin) {
      range = ranges_.emplace(begin, end).first;
    }
    range->second = std::max(range->second, end);
    for (auto next = std::next(range); next != ranges_.end() && next->first <= range->second;) {
      range->second = std::max(range->second, next->second);
      next = ranges_.erase(next);
    }
  }

  void add(const RankSet& other) {
    for (const auto& [begin, end] : other.ranges_) add(begin, end);
  }

  /// Whether the set has any of the ranks in [begin, end).
  [[nodiscard]] bool overlaps(int begin, int end) const {
    const auto after = ranges_.lower_bound(end);
    return after != ranges_.begin() && std::prev(after)->second > begin;
  }

  [[nodiscard]] bool overlaps(const RankSet& other) const {
    return std::ranges::any_of(
        other.ranges_, [this](const auto& range) { return overlaps(range.first, range.second); });
  }

  [[nodiscard]] bool empty() const { return ranges_.empty(); }

  /// The beginning and end of each range, in order. No two ranges touch.
  [[nodiscard]] const std::map<int, int>& ranges() const { return ranges_; }

  friend bool operator==(const RankSet&, const RankSet&) = default;

 private:
  std::map<int, int> ranges_;
};

/// Samples that were filled in on this rank, and not received from a reduction.
enum class OwnSamples : std::uint8_t {
  none,
  unsent,
  sent  ///< A reduction has also put some of them into a total.
};

/// Where the samples of a histogram came from. Every copy, merge and projection of the sums carries
/// the history along, and `reset` clears it.
struct History {
  /// Takes in the history of sums that are added to these.
  void add(const History& other) {
    summed.add(other.summed);
    carried_over.add(other.carried_over);
    files.insert(other.files.begin(), other.files.end());
    own = std::max(own, other.own);
    weighted = weighted || other.weighted;
  }

  /// Notes a fill. The caller does so only once the fill can no longer be refused.
  void add_fill(bool with_weights) {
    own = std::max(own, OwnSamples::unsent);
    weighted = weighted || with_weights;
  }

  /// The ranks whose samples have reached these sums through reductions.
  RankSet summed;

  /// As `summed`, for an earlier total, such as a saved one, after which the ranks started afresh.
  RankSet carried_over;

  /// A fingerprint of each stored histogram that was read into these sums.
  std::set<std::uint64_t> files;

  /// The ranks over which this very histogram was last reduced in place. `add` leaves it out.
  RankSet reduced_in_place;

  OwnSamples own = OwnSamples::none;

  /// Some samples may have had weights, so that a sum is not its own variance.
  bool weighted = false;
};

}  // namespace facet::detail
