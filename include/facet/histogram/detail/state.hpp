#pragma once

#include <facet/core/limits.hpp>
#include <facet/device/backend/spaces.hpp>
#include <facet/exec/memory.hpp>
#include <facet/histogram/axis.hpp>
#include <facet/histogram/detail/fill/policy.hpp>
#include <facet/histogram/detail/history.hpp>
#include <facet/histogram/detail/lookup.hpp>
#include <facet/histogram/detail/sums.hpp>
#include <facet/histogram/options.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

// The part of a histogram that is the same for every type, rank and space, and so is compiled once.

namespace facet::mpi::detail {
struct ReductionCache;
}

namespace facet::detail {

/// A `Summable` type at run time.
struct SumType {
  ElementType element;  ///< what the sums read as
  bool reproducible;
};

template <Summable Sum>
constexpr SumType sum_type() {
  if constexpr (std::same_as<Sum, Reproducible>) {
    return {ElementType::f64, true};
  } else {
    return {element_type_of<Sum>, false};
  }
}

constexpr AccumulatorId accumulator_of(SumType type) {
  return find_accumulator([=]<class A>(A) { return A::serves(type.element, type.reproducible); });
}

/// The lookups of up to `Capacity` axes, as a kernel takes them.
template <int Capacity>
struct Lookups {
  Lookup axis[Capacity];
  int rank;
  bool any_mapped;
};

/// The lookups of some axes, with their tables in a device's memory.
struct Locator {
  Lookups<limits::rank> lookups{};
  Tables tables;
  std::size_t bucket_bytes = 0, edge_bytes = 0;

  template <int Capacity>
  [[nodiscard]] Lookups<Capacity> first() const {
    Lookups<Capacity> few{{}, lookups.rank, lookups.any_mapped};
    for (int i = 0; i < Capacity; ++i) few.axis[i] = lookups.axis[i];
    return few;
  }
};

struct State {
  /// Checks the arguments and works out the layout, but has no memory yet.
  State(std::string name, std::vector<Axis> all_axes, const HistogramOptions& chosen, SumType sum,
        int rank);

  /// The length of the array that holds the tallies and the tables.
  [[nodiscard]] std::size_t support_words() const;

  /// Takes its memory, which the `Histogram` owns, fills in the tables and clears the sums.
  void attach(const Instance& exec, void* words, std::int64_t* support);

  /// The array of cells that holds weight `k`, or its squares. Throws `ValueError` if none does.
  [[nodiscard]] int plane(int k, bool of_squares) const;

  /// Describes a fill to the policy. Every fill starts here, so this also notes it in `history`.
  [[nodiscard]] FillProblem problem(std::int64_t items, bool may_have_weights = true) const;

  std::string label;
  std::vector<Axis> axes;
  HistogramOptions options;
  SumType type;
  Sums sums;
  mutable History history;  ///< As the sums do, it changes through a `const State`.
  Locator locator;
  Workspace copies;                ///< of host threads
  Workspace partition;             ///< of the strategy `partition`
  bool partition_refused = false;  ///< The device had no room, and to ask again would take long.

  /// For Facet::runtime, which orders all of its work on this histogram through one record.
  std::shared_ptr<void> work_order;

 private:
  friend struct mpi::detail::ReductionCache;

  std::shared_ptr<mpi::detail::ReductionCache> reduction_cache_;
};

/// A strided array of any `ResultElement`, with the shape of a histogram without its flow bins.
struct Output {
  void* data;
  ElementType type;
  Kokkos::Array<std::int64_t, limits::rank> strides;
};

/// Checks the columns, which are the coordinates and then any weights, and adds their samples: with
/// a `mask`, only those for which that is not 0.
void fill_columns(const Instance& exec, State& state, std::span<const RawColumn> columns,
                  const std::uint8_t* mask = nullptr);

void reserve(const Instance& exec, State& state, std::int64_t items);
void reset(const Instance& exec, State& state);
void merge(const Instance& exec, const State& into, const State& from);
Tallies read_tallies(const Instance& exec, const State& state);

/// The axes at `kept`, in that order. Throws `ValueError` for one that is missing or repeated.
std::vector<Axis> select_axes(const State& state, std::span<const int> kept);

/// Adds `from` into `into`, whose axis i is axis `kept[i]` of `from`, or a coarsening of it.
void regroup(const Instance& exec, const State& into, const State& from, std::span<const int> kept);

/// Converts one plane of sums, and stores it in `output` or adds it to what is there.
void export_plane(const Instance& exec, const State& state, int plane, const Output& output,
                  bool add);

}  // namespace facet::detail
