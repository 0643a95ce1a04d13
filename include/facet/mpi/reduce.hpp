#pragma once

#include <facet/array/location.hpp>
#include <facet/core/message.hpp>
#include <facet/histogram/histogram.hpp>
#include <facet/mpi/collective.hpp>

#include <mpi.h>

#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

// Sums of histograms over ranks, with their tallies. The ranks first check that their arguments
// agree, in one small blocking message. Reproducible sums take two more, to find the digits in use.
// The sums then go in one message. Each function throws `MismatchError`, `AlreadyReducedError`,
// `AxisError` if a total is unlike its local histogram, `OverlapError` if a histogram is named
// twice, `UnreachableError` and `OutOfMemoryError`.
namespace facet::mpi {

/// A `Histogram` or an `AnyHistogram`.
template <class T>
concept Reducible = std::derived_from<T, facet::detail::HistogramBase>;

namespace detail {

/// A histogram of any type, which this keeps alive.
struct HistogramHandle {
  template <class Sum, int Rank, class Memory>
  explicit HistogramHandle(const Histogram<Sum, Rank, Memory>& histogram)
      : state(&histogram.impl_state()), claim([histogram](const Instance& exec) {
          const auto reaches = []<class Exec>(const Exec&) { return Reaches<Exec, Memory>; };
          if (std::visit(reaches, exec)) return;
          throw UnreachableError(
              facet::detail::message("\"", histogram.label(), "\" is in ", Memory::name(),
                                     ", and not within reach of ", to_string(Location(exec))));
        }) {}

  template <Reducible Any>
  explicit HistogramHandle(const Any& histogram)
      : state(&histogram.impl_state()),
        claim([histogram](const Instance& exec) { histogram.impl_lend(exec); }) {}

  facet::detail::State* state;
  std::function<void(const Instance&)> claim;  ///< Called before work on the sums is queued.
};

class Reduction;

}  // namespace detail

/// One histogram of a reduction.
class Part {
 public:
  /// Reduces in place. It must be reset before it is reduced over the same ranks again.
  template <Reducible Local>
  Part(const Local& histogram) : local_(histogram) {}

  /// The sum replaces the contents of `total`, and `local` stays as it is.
  template <Reducible Local, Reducible Total>
  Part(const Local& local, const Total& total) : local_(local), total_(std::in_place, total) {}

 private:
  friend class detail::Reduction;

  detail::HistogramHandle local_;
  std::optional<detail::HistogramHandle> total_;
};

/// One histogram, in place; or a list such as `{{energy, total_energy}, {phase, total_phase}}`.
struct Parts {
  template <Reducible Local>
  Parts(const Local& histogram) : list{Part(histogram)} {}
  Parts(std::initializer_list<Part> parts) : list(parts) {}
  Parts(std::vector<Part> parts) : list(std::move(parts)) {}

  std::vector<Part> list;
};

/// Which memory MPI is given when the sums are on a GPU. If any rank gives host memory, all do.
enum class Buffers : std::uint8_t {
  automatic,  ///< `device` if the MPI library says that it takes such memory.
  device,
  host
};

struct Options {
  Buffers buffers = Buffers::automatic;
};

/// A reduction that is under way. The local histograms may be filled meanwhile; one that is reduced
/// in place then gets the sum added to its new samples. A total must be left alone until the end.
class [[nodiscard]] Request {
 public:
  /// A request that is already complete.
  Request();
  explicit Request(std::unique_ptr<detail::Reduction> reduction);
  Request(Request&& other) noexcept;
  Request& operator=(Request&& other) noexcept;

  /// Waits until the reduction is complete.
  ~Request();

  /// Whether it is complete, with the result in place. It lets MPI make progress.
  bool test();

  void wait();

 private:
  std::unique_ptr<detail::Reduction> reduction_;
};

/// All ranks get the sum.
void allreduce(const Instance& exec, MPI_Comm communicator, const Parts& parts,
               const Options& options = {});
Request iallreduce(const Instance& exec, MPI_Comm communicator, const Parts& parts,
                   const Options& options = {});

/// Only `root` gets the sum. The other ranks' histograms keep their contents.
void reduce(const Instance& exec, MPI_Comm communicator, int root, const Parts& parts,
            const Options& options = {});
Request ireduce(const Instance& exec, MPI_Comm communicator, int root, const Parts& parts,
                const Options& options = {});

// The same for one histogram and its total.

template <Reducible Local, Reducible Total>
void allreduce(const Instance& exec, MPI_Comm communicator, const Local& local, const Total& total,
               const Options& options = {}) {
  allreduce(exec, communicator, {Part(local, total)}, options);
}

template <Reducible Local, Reducible Total>
Request iallreduce(const Instance& exec, MPI_Comm communicator, const Local& local,
                   const Total& total, const Options& options = {}) {
  return iallreduce(exec, communicator, {Part(local, total)}, options);
}

template <Reducible Local, Reducible Total>
void reduce(const Instance& exec, MPI_Comm communicator, int root, const Local& local,
            const Total& total, const Options& options = {}) {
  reduce(exec, communicator, root, {Part(local, total)}, options);
}

template <Reducible Local, Reducible Total>
Request ireduce(const Instance& exec, MPI_Comm communicator, int root, const Local& local,
                const Total& total, const Options& options = {}) {
  return ireduce(exec, communicator, root, {Part(local, total)}, options);
}

}  // namespace facet::mpi
