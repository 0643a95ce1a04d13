#include <facet/core/message.hpp>
#include <facet/exec/float_mode.hpp>
#include <facet/mpi/range.hpp>

#include <array>
#include <optional>

#include "agreement.hpp"
#include "histogram/binning/summary.hpp"

namespace facet::mpi::detail {

using facet::detail::Exact;
using facet::detail::Extremes;

Axis choose_axis(const Instance& exec, MPI_Comm communicator,
                 const facet::detail::RawColumn& samples, const Bins& bins) {
  const facet::detail::DefaultFloatMode mode;
  const Communicator ranks(communicator);
  const bool reads_samples = facet::detail::needs_only_extremes(bins);
  Extremes data;
  std::optional<Axis> axis;  // Its range is a placeholder while it is still to follow the data.
  const auto prepare = [&](Terms& terms) {
    if (std::holds_alternative<BinRule>(bins.choice())) {
      throw AxisError("a rule needs all samples in one place; give a number of bins");
    }
    axis = facet::detail::choose_axis(data, bins);
    terms.fingerprint.add(*axis);
    terms.fingerprint.add(reads_samples ? 1 : 0);
    if (reads_samples) data = facet::detail::find_extremes(exec, samples);
  };
  agree(ranks, prepare, [&] {
    return message(axis->describe(), reads_samples ? ", before its range follows the data" : "");
  });
  if (!reads_samples) return *axis;

  // A long double holds any sample.
  const auto whole = [](Exact end) { return static_cast<long double>(end.major) + end.minor; };
  std::array ends{-whole(data.least), whole(data.greatest)};
  check(MPI_Allreduce(MPI_IN_PLACE, ends.data(), 2, MPI_LONG_DOUBLE, MPI_MAX, communicator));
  return facet::detail::choose_axis(
      {facet::detail::to_exact(-ends[0]), facet::detail::to_exact(ends[1])}, bins);
}

}  // namespace facet::mpi::detail
