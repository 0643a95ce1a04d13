#pragma once

#include <facet/core/message.hpp>
#include <facet/histogram/axis.hpp>
#include <facet/histogram/detail/state.hpp>
#include <facet/mpi/collective.hpp>

#include <mpi.h>

#include <array>
#include <cstdint>
#include <functional>
#include <string>

namespace facet::mpi::detail {

using facet::detail::History;
using facet::detail::message;
using facet::detail::State;

/// Throws `CommunicationError` unless an MPI call has succeeded.
void check(int status);

/// The caller's communicator, once it is known to be usable.
struct Communicator {
  explicit Communicator(MPI_Comm given);

  /// The bits that are set on any rank. It is collective.
  [[nodiscard]] std::uint64_t union_of(std::uint64_t bits) const;

  MPI_Comm handle;
  int rank = 0;
  int size = 0;
};

/// A 64-bit hash of the arguments of a call, which shows whether all ranks were given the same.
class Fingerprint {
 public:
  /// The hash of one word.
  static std::uint64_t mixed(std::uint64_t word);

  void add(std::uint64_t word) { value_ = mixed(value_ ^ word); }
  void add(const Axis& axis);

  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0;
};

/// What a rank brings to `agree`, which sums all but the fingerprint over the ranks.
struct Terms {
  Fingerprint fingerprint;
  std::array<std::int64_t, facet::detail::tally_count> tallies{};
  std::uint64_t sharing = 0;   ///< 1 if it brings a total or a file, as other ranks may too.
  std::uint64_t on_host = 0;   ///< 1 if it would give MPI host memory.
  std::uint64_t weighted = 0;  ///< A fingerprint of which histograms have had weights.
};

/// Calls `prepare`, and returns its terms, summed. If it throws on any rank, or the fingerprints
/// differ, all ranks throw; `describe` then says what each was given.
Terms agree(const Communicator& ranks, const std::function<void(Terms&)>& prepare,
            const std::function<std::string()>& describe);

}  // namespace facet::mpi::detail
