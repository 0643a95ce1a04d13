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
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <typeindex>
#include <utility>
#include <vector>

// The one implementation of `Histogram` and `AnyHistogram`. It is the same for every type, rank and
// space, and so is compiled once.

namespace facet::detail {

/// A `Summable` type at run time.
struct SumType {
  ElementType element;  ///< what the sums read as
  bool reproducible;

  friend bool operator==(const SumType&, const SumType&) = default;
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

/// What all copies of a histogram share: its description, its memory and its workspaces.
struct State {
  /// Checks the arguments and works out the layout. The state has no memory until `attach`.
  State(std::string name, std::vector<Axis> all_axes, const HistogramOptions& chosen, SumType sum,
        int rank);

  /// The length of the *support*, which is the array that holds the tallies and the tables.
  [[nodiscard]] std::size_t support_words() const;

  /// Takes the memory for the sums and the support, uploads the tables and clears the sums. The
  /// state keeps `owner` alive. Without one, the caller must keep the memory.
  void attach(const Instance& exec, void* words, std::int64_t* support,
              std::shared_ptr<const void> owner = {});

  /// The plane of cells that holds weight `k`, or its squares. Throws `ValueError` if none does.
  [[nodiscard]] int plane(int k, bool of_squares) const;

  /// Describes a fill to the policy.
  [[nodiscard]] FillProblem problem(std::int64_t items) const;

  /// The one `T` that another component keeps with this histogram. The first call makes it from
  /// `arguments`. Any thread may call this.
  template <class T, class... Arguments>
  [[nodiscard]] std::shared_ptr<T> extension(const Arguments&... arguments) {
    const std::lock_guard lock(extensions_mutex_);
    std::shared_ptr<void>& object = extensions_[typeid(T)];
    if (!object) object = std::make_shared<T>(arguments...);
    return std::static_pointer_cast<T>(object);
  }

  const std::string label;
  const std::vector<Axis> axes;
  const HistogramOptions options;
  const SumType type;
  Sums sums;
  mutable History history;  ///< Like the sums, the history changes through a `const State`.
  Locator locator;
  Workspace copies;                ///< of host threads
  Workspace partition;             ///< of the strategy `partition`
  bool partition_refused = false;  ///< The device had no room, and to ask again would take long.

 private:
  std::shared_ptr<const void> memory_owner_;
  std::mutex extensions_mutex_;
  std::map<std::type_index, std::shared_ptr<void>> extensions_;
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

/// The axes of a histogram that is made from another, and the position there that each comes from.
struct Regrouping {
  std::vector<Axis> axes;
  std::vector<int> sources;
};

/// Selects the axes at `sources`. Throws `ValueError` for one that is missing or repeated.
Regrouping projection(const State& state, std::span<const int> sources);

/// Keeps all axes, and joins each `factor` bins of axis `along`.
Regrouping rebinning(const State& state, int along, std::int64_t factor);

/// Adds `from` into `into`, whose axis i is axis `sources[i]` of `from`, or a coarsening of it.
void regroup(const Instance& exec, const State& into, const State& from,
             std::span<const int> sources);

/// Converts one plane of sums, and stores it in `output` or adds it to what is there.
void export_plane(const Instance& exec, const State& state, int plane, const Output& output,
                  bool add);

/// The members that `Histogram` and `AnyHistogram` inherit.
class HistogramBase {
 public:
  // There is no move, so that a histogram is never without its state.
  HistogramBase(const HistogramBase&) = default;
  HistogramBase& operator=(const HistogramBase&) = default;
  ~HistogramBase() = default;

  [[nodiscard]] const std::string& label() const { return state_->label; }
  [[nodiscard]] int rank() const { return static_cast<int>(axes().size()); }
  [[nodiscard]] const std::vector<Axis>& axes() const { return state_->axes; }
  [[nodiscard]] const HistogramOptions& options() const { return state_->options; }

  /// Throws `ValueError` if there is no such axis.
  [[nodiscard]] Axis axis(int i = 0) const { return projection(*state_, {&i, 1}).axes[0]; }

  // For Facet's other components.
  [[nodiscard]] State& impl_state() const { return *state_; }
  [[nodiscard]] const std::shared_ptr<State>& impl_shared_state() const { return state_; }

 protected:
  explicit HistogramBase(std::shared_ptr<State> state) : state_(std::move(state)) {}

 private:
  std::shared_ptr<State> state_;
};

}  // namespace facet::detail
