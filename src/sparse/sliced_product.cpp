#include <facet/device/backend/intrinsics.hpp>

#include <cstdint>
#include <numeric>
#include <span>

#include "../device/backend/simd.hpp"
#include "slices.hpp"

namespace facet::sparse::detail {
namespace {

constexpr const char* sliced_label = "facet::sparse::multiply_slices";

/// A kernel's view of slices and their product. With short offsets, each piece is the row of the
/// same number; with long ones, it has a target.
template <class Value, class Offset>
struct Sliced {
  using Scalar = ScalarOf<Value>;
  static constexpr bool is_short = sizeof(Offset) == 2;

  int64_t pieces;
  const int64_t* starts;
  const int64_t* offset_starts;
  const std::int32_t* full_steps;
  const std::int32_t* bases;
  const Offset* offsets;
  const Value* values;
  Operands<Scalar> operands;
  const int64_t* targets = nullptr;
  Scalar* partials = nullptr;

  Sliced(const Slices& slices, const Operands<Scalar>& given)
      : pieces(slices.pieces),
        starts(slices.starts.data),
        offset_starts(slices.offset_starts.data),
        full_steps(slices.full_steps.data),
        bases(slices.bases.data),
        offsets(static_cast<const Offset*>(slices.offsets.buffer.data())),
        values(static_cast<const Value*>(slices.values.buffer.data())),
        operands(given) {}

  KOKKOS_FORCEINLINE_FUNCTION void finish(int64_t piece, int64_t vector, Scalar sum) const {
    const int64_t target = is_short ? piece : load_once(targets + piece);
    if (is_short || target >= 0) {
      operands.store(target, vector, sum);
    } else {
      partials[~target] = sum;
    }
  }

  /// On a GPU, a thread per piece. It starts the loads of several steps before it waits for any.
  KOKKOS_FUNCTION void operator()(int64_t piece) const {
    constexpr int ahead = 4;
    const int64_t first = starts[piece / gpu_lanes];
    const auto steps = static_cast<unsigned>(starts[piece / gpu_lanes + 1] - first);
    const int64_t slot = first * gpu_lanes + piece % gpu_lanes;
    for (int64_t vector = 0; vector < operands.vectors; ++vector) {
      const Scalar* const x = &operands.x(0, vector);
      const Offset* next_offset = offsets + slot;
      const Value* next_value = values + slot;
      Scalar sum{};
      for (unsigned step = 0; step < steps; step += ahead) {
        Offset offset[ahead];
        std::uint32_t base[ahead] = {};
        Scalar value[ahead] = {};
        Scalar element[ahead] = {};
        FACET_UNROLL
        for (int k = 0; k < ahead; ++k) {
          offset[k] = idle<Offset>;
          if (step + k >= steps) continue;
          offset[k] = read(next_offset + k * gpu_lanes);
          value[k] = widen(read(next_value + k * gpu_lanes));
          if (is_short) base[k] = bases[first + step + k];
        }
        FACET_UNROLL
        for (int k = 0; k < ahead; ++k) {
          const std::uint32_t column = base[k] + offset[k];
          if (offset[k] != idle<Offset>)
            element[k] = x[is_short ? column * operands.x.step : column];
        }
        FACET_UNROLL
        for (int k = 0; k < ahead; ++k) sum += value[k] * element[k];
        next_offset += ahead * gpu_lanes;
        next_value += ahead * gpu_lanes;
      }
      finish(piece, vector, sum);
    }
  }

  /// Where x is read at random, the caches are kept for it.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T read(const T* address) {
    return is_short ? *address : load_once(address);
  }
};

/// The sums of one slice on the host. Vector instructions take the steps before any lane is idle.
template <bool Contiguous, class Value, class Offset>
void sum_slice(const Sliced<Value, Offset>& sliced, int64_t slice, const ScalarOf<Value>* x,
               ScalarOf<Value>* sums) {
  using Lanes = facet::detail::Simd<Value>;
  constexpr int width = Lanes::lanes;
  constexpr bool is_short = Sliced<Value, Offset>::is_short;
  const int64_t x_step = Contiguous ? 1 : sliced.operands.x.step;
  const int64_t first = sliced.starts[slice];
  const int64_t steps = sliced.starts[slice + 1] - first;
  const Value* values = sliced.values + first * host_lanes;
  const auto base = [&](int64_t step) -> int64_t {
    return is_short ? sliced.bases[first + step] : 0;
  };

  typename Lanes::Vector vectors[host_lanes / width] = {};
  const auto add_step = [&](const auto& elements) {
    facet::detail::prefetch_ahead(values);
    for (int lane = 0; lane < host_lanes; lane += width) {
      auto& sum = vectors[lane / width];
      sum = Lanes::multiply_add(Lanes::load(values + lane), elements(lane), sum);
    }
    values += host_lanes;
  };
  int64_t step = 0;
  const Offset* offsets = nullptr;
  if (steps > 0 && base(0) < 0) {
    for (; step < steps; ++step) {
      const auto* const run = x + ~base(step) * x_step;
      add_step([&](int lane) {
        return Contiguous ? Lanes::load(run + lane)
                          : Lanes::gather([&](int k) { return run[(lane + k) * x_step]; });
      });
    }
  } else {
    offsets = sliced.offsets + sliced.offset_starts[slice] * host_lanes;
    for (const int64_t full = sliced.full_steps[slice]; step < full;
         ++step, offsets += host_lanes) {
      const auto* const near = x + base(step) * x_step;
      facet::detail::prefetch_ahead(offsets, 1024);
      add_step([&](int lane) {
        return Lanes::gather([&](int k) { return near[offsets[lane + k] * x_step]; });
      });
    }
  }
  for (int lane = 0; lane < host_lanes; lane += width)
    Lanes::store(sums + lane, vectors[lane / width]);

  for (; step < steps; ++step, offsets += host_lanes, values += host_lanes) {
    for (int lane = 0; lane < host_lanes; ++lane) {
      if (offsets[lane] == idle<Offset>) continue;
      sums[lane] += widen(values[lane]) * x[(base(step) + offsets[lane]) * x_step];
    }
  }
}

template <class Value, class Offset, bool Contiguous>
[[gnu::flatten]] void multiply_slices_on_host(const Sliced<Value, Offset> sliced, int64_t first,
                                              int64_t last) {
  using Scalar = ScalarOf<Value>;
  const Operands<Scalar>& operands = sliced.operands;
  const bool overwrites_runs = sliced.is_short && operands.y.step == 1 && operands.beta == Scalar();
  for (int64_t slice = first; slice < last; ++slice) {
    const int64_t piece = slice * host_lanes;
    const int64_t lanes = std::min<int64_t>(host_lanes, sliced.pieces - piece);
    for (int64_t vector = 0; vector < operands.vectors; ++vector) {
      Scalar sums[host_lanes];
      sum_slice<Contiguous>(sliced, slice, &operands.x(0, vector), sums);
      if (overwrites_runs && lanes == host_lanes) {
        Scalar* const y = &operands.y(piece, vector);
        for (int lane = 0; lane < host_lanes; ++lane) y[lane] = operands.alpha * sums[lane];
      } else {
        for (int lane = 0; lane < lanes; ++lane) sliced.finish(piece + lane, vector, sums[lane]);
      }
    }
  }
}

template <class Value, class Offset>
void multiply_slices(const Instance& instance, const Sliced<Value, Offset>& sliced) {
  if (!is_host(instance)) return for_each_on_gpu(instance, sliced_label, sliced.pieces, sliced);
  constexpr bool is_short = Sliced<Value, Offset>::is_short;
  const auto multiply = sliced.operands.x.step == 1
                            ? &multiply_slices_on_host<Value, Offset, true>
                            : &multiply_slices_on_host<Value, Offset, !is_short>;
  // Balanced slices differ in how often they miss the cache, so free threads take more of them.
  for_each_stretch(
      instance, sliced_label, groups_of(host_lanes, sliced.pieces),
      [&](int64_t slice) { return (sliced.starts[slice] + slice) * host_lanes; },
      [&](int64_t first, int64_t last) { multiply(sliced, first, last); }, is_short ? 1 : 16);
}

template <class Scalar>
struct OrderElements {
  Strided<const Scalar> x;
  const std::int32_t* order;
  Scalar* ordered;

  KOKKOS_FUNCTION void operator()(int64_t i) const { ordered[i] = x(order[i], 0); }
};

template <class T>
struct AddPartials {
  using Scalar = T;

  const Sum* splits;
  const Scalar* partials;
  Operands<Scalar> operands;

  KOKKOS_FUNCTION Sum operator()(int64_t i) const { return splits[i]; }
  [[nodiscard]] KOKKOS_FUNCTION Scalar term(const Sum& /*sum*/, int64_t k) const {
    return partials[k];
  }
  KOKKOS_FUNCTION void finish(const Sum& sum, Scalar total) const {
    operands.store(sum.row, 0, total);
  }
};

template <class Scalar>
void add_partials(const Instance& instance, const Balanced& balanced,
                  const AddPartials<Scalar>& sums) {
  if (balanced.split_rows == 0) return;
  // As if the rows were all long: it is the longest that takes the time.
  if (!is_host(instance)) return sum_on_gpu(instance, sliced_label, balanced.split_rows, 128, sums);
  for_each_stretch(
      instance, sliced_label, balanced.split_rows, [](int64_t i) { return i; },
      [&](int64_t first, int64_t last) {
        for (const Sum& sum : std::span(sums.splits + first, sums.splits + last)) {
          sums.finish(sum, std::reduce(sums.partials + sum.first, sums.partials + sum.last));
        }
      });
}

template <class Value>
void multiply_balanced(const Instance& instance, const Balanced& balanced, const Product& product) {
  using Scalar = ScalarOf<Value>;
  const Operands<Scalar> all(product);
  auto* const ordered = static_cast<Scalar*>(balanced.ordered_x.data());
  Sliced<Value, std::uint32_t> sliced(balanced.slices, all);
  sliced.targets = balanced.targets.data;
  sliced.partials = static_cast<Scalar*>(balanced.partials.data());
  sliced.operands.vectors = 1;
  sliced.operands.x.data = ordered;
  sliced.operands.x.step = 1;
  for (int64_t vector = 0; vector < all.vectors; ++vector) {
    Strided<const Scalar> x = all.x;
    x.data = &all.x(0, vector);
    sliced.operands.y.data = &all.y(0, vector);
    for_each(instance, sliced_label, balanced.used_columns,
             OrderElements<Scalar>{x, balanced.order.data, ordered});
    multiply_slices(instance, sliced);
    add_partials<Scalar>(instance, balanced,
                         {balanced.splits.data, sliced.partials, sliced.operands});
  }
}

}  // namespace

Multiplier sliced_multiplier(const Slices& slices) {
  return [slices](const Instance& instance, const Product& product) {
    visit_in(ValueTypes{}, slices.values.elements.type,
             [&]<class Value>(std::type_identity<Value>) {
               const Operands<ScalarOf<Value>> operands(product);
               multiply_slices(instance, Sliced<Value, std::uint16_t>(slices, operands));
             });
  };
}

Multiplier balanced_multiplier(const Balanced& balanced) {
  return [balanced](const Instance& instance, const Product& product) {
    visit_in(ValueTypes{}, balanced.slices.values.elements.type,
             [&]<class Value>(std::type_identity<Value>) {
               multiply_balanced<Value>(instance, balanced, product);
             });
  };
}

}  // namespace facet::sparse::detail
