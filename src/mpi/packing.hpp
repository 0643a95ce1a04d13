#pragma once

#include <facet/histogram/detail/state.hpp>

#include <cstdint>
#include <span>

// The sums of several histograms as one array of 64-bit words that MPI_SUM can add.
namespace facet::mpi::detail {

/// The words are doubles if any sums are, and integers otherwise. An integer that goes as a double,
/// and each digit of a reproducible sum, goes as two halves, whose sums over up to 2^21 ranks are
/// exact and never carry.
class Packing {
 public:
  Packing() = default;

  /// Of reproducible sums, it takes the digits in `digits`. The first histogram's tallies are left
  /// out, so that one plain histogram is its own message.
  Packing(std::span<facet::detail::State* const> states, std::uint64_t digits);

  [[nodiscard]] bool is_real() const { return is_real_; }
  [[nodiscard]] std::int64_t size() const { return size_; }

  void pack(const Instance& exec, std::span<facet::detail::State* const> states, void* words) const;

  /// Adds the words to histograms like those that were packed.
  void unpack(const Instance& exec, std::span<facet::detail::State* const> states,
              void* words) const;

 private:
  /// Calls `body(segment)` for each segment of words, and returns the number of words.
  template <class Body>
  std::int64_t for_each_segment(std::span<facet::detail::State* const> states, void* words,
                                const Body& body) const;

  bool is_real_ = false;
  std::uint64_t digits_ = 0;
  std::int64_t size_ = 0;
};

/// A bit for each digit that some reproducible sum uses. It blocks.
std::uint64_t digits_in_use(const Instance& exec, const facet::detail::Sums& sums);

/// Adds to the tallies, or with `replaces` sets them.
void add_tallies(const Instance& exec, const facet::detail::Sums& sums,
                 std::span<const std::int64_t, facet::detail::tally_count> counts, bool replaces);

}  // namespace facet::mpi::detail
