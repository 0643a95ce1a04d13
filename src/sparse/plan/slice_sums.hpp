#pragma once

#include <facet/exec/backend/intrinsics.hpp>

#include <cstdint>

#include "exec/backend/simd.hpp"
#include "exec/backend/warp.hpp"
#include "sliced_ell.hpp"

/// The inner loops of both sliced ELLPACK forms. They sum each lane; the form stores the sums in y.
namespace facet::sparse::detail {

/// A kernel's view of slices and their product.
template <class Value, class Offset>
struct SliceSums {
  using Scalar = ScalarOf<Value>;
  static constexpr bool is_short = sizeof(Offset) == 2;

  int slice_lanes;
  int64_t segments;
  const int64_t* starts;
  const int64_t* offset_starts;
  const std::int32_t* full_steps;
  const std::int32_t* bases;
  const Offset* offsets;
  const Value* values;
  Operands<Scalar> operands;

  SliceSums(const SlicedEll& slices, const Operands<Scalar>& given)
      : slice_lanes(slices.lanes),
        segments(slices.segments),
        starts(slices.starts.data),
        offset_starts(slices.offset_starts.data),
        full_steps(slices.full_steps.data),
        bases(slices.bases.data),
        offsets(static_cast<const Offset*>(slices.offsets.buffer.data())),
        values(static_cast<const Value*>(slices.values.buffer.data())),
        operands(given) {}

  /// The lanes of a slice on a GPU.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int gpu_lanes() const {
    return facet::detail::known_lanes(slice_lanes);
  }

  /// On a GPU, returns one lane's sums for up to `Width` vectors from `vector` on. It starts the
  /// loads of `Unroll` steps before it waits for any.
  template <int Unroll, int Width>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<Scalar, Width> sum_lane(
      int64_t slice, int lane, int64_t vector) const {
    const int64_t first = starts[slice];
    const auto steps = static_cast<unsigned>(starts[slice + 1] - first);
    const auto width = static_cast<int>(Kokkos::min<int64_t>(Width, operands.vectors - vector));
    const int lanes = gpu_lanes();
    const Scalar* const x = &operands.x(0, vector);
    const Offset* next_offset = offsets + first * lanes + lane;
    const Value* next_value = values + first * lanes + lane;
    Kokkos::Array<Scalar, Width> sums{};
    for (unsigned step = 0; step < steps; step += Unroll) {
      Offset offset[Unroll];
      std::uint32_t base[Unroll] = {};
      Scalar value[Unroll] = {};
      Scalar element[Unroll][Width] = {};
      FACET_UNROLL
      for (int k = 0; k < Unroll; ++k) {
        offset[k] = padding<Offset>;
        if (step + k >= steps) continue;
        offset[k] = read(next_offset + k * lanes);
        value[k] = widen(read(next_value + k * lanes));
        if (is_short) base[k] = bases[first + step + k];
      }
      FACET_UNROLL
      for (int k = 0; k < Unroll; ++k) {
        const std::uint32_t column = base[k] + offset[k];
        FACET_UNROLL
        for (int v = 0; v < Width; ++v) {
          if (offset[k] == padding<Offset> || (v > 0 && v >= width)) continue;
          element[k][v] = x[column * operands.x.step + v * operands.x.vector_step];
        }
      }
      FACET_UNROLL
      for (int k = 0; k < Unroll; ++k) {
        FACET_UNROLL
        for (int v = 0; v < Width; ++v) sums[v] += value[k] * element[k][v];
      }
      next_offset += Unroll * lanes;
      next_value += Unroll * lanes;
    }
    return sums;
  }

  /// On the host, writes the sums of all lanes to `sums`.
  template <bool Contiguous>
  void sum_slice(int64_t slice, int64_t vector, Scalar* sums) const {
    using Lanes = facet::detail::Simd<Value>;
    constexpr int width = Lanes::lanes;
    const Scalar* const x = &operands.x(0, vector);
    const int64_t x_step = Contiguous ? 1 : operands.x.step;
    const int64_t first = starts[slice];
    const int64_t steps = starts[slice + 1] - first;
    const Value* value = values + first * host_lanes;
    const auto base = [&](int64_t step) -> int64_t { return is_short ? bases[first + step] : 0; };

    typename Lanes::Vector vectors[host_lanes / width] = {};
    const auto add_step = [&](const auto& elements) {
      facet::detail::prefetch_ahead(value);
      for (int lane = 0; lane < host_lanes; lane += width) {
        auto& sum = vectors[lane / width];
        sum = Lanes::multiply_add(Lanes::load(value + lane), elements(lane), sum);
      }
      value += host_lanes;
    };
    if (steps > 0 && base(0) < 0) {
      for (int64_t step = 0; step < steps; ++step) {
        const auto* const diagonal = x + ~base(step) * x_step;
        add_step([&](int lane) {
          return Contiguous ? Lanes::load(diagonal + lane)
                            : Lanes::gather([&](int k) { return diagonal[(lane + k) * x_step]; });
        });
      }
    } else {
      const Offset* offset = offsets + offset_starts[slice] * host_lanes;
      int64_t step = 0;
      const auto gather_until = [&](int64_t last, const auto& element) {
        for (; step < last; ++step, offset += host_lanes) {
          const Scalar* const near = x + base(step) * x_step;
          facet::detail::prefetch_ahead(offset, 1024);
          add_step([&](int lane) {
            return Lanes::gather([&](int k) { return element(near, offset[lane + k]); });
          });
        }
      };
      gather_until(full_steps[slice],
                   [&](const Scalar* near, Offset k) { return near[k * x_step]; });
      // Padding has the value 0, and must take 0 for x too, since x might be infinite. A table
      // makes that choice, because a branch would often be mispredicted.
      const Scalar zero{};
      gather_until(steps, [&](const Scalar* near, Offset k) {
        const int64_t active = k != padding<Offset>;
        const Scalar* const from[] = {&zero, near};
        return from[active][(k & -active) * x_step];
      });
    }
    for (int lane = 0; lane < host_lanes; lane += width) {
      Lanes::store(sums + lane, vectors[lane / width]);
    }
  }

  /// Runs `body.on_host<Contiguous>(slice)` for each slice. `Contiguous` says that x has stride 1.
  template <class Body>
  void for_each_slice(const Instance& host, const char* label, int shares_per_thread,
                      const Body& body) const {
    for_each_share(
        host, label, divide_up(segments, host_lanes),
        [&](int64_t slice) { return (starts[slice] + slice) * host_lanes; },
        [&](int64_t first, int64_t last) {
          if (operands.x.step == 1) return walk<true>(body, first, last);
          walk<false>(body, first, last);
        },
        grain, shares_per_thread);
  }

 private:
  /// With its own copy of the body, the compiler can tell that no store changes it.
  template <bool Contiguous, class Body>
  [[gnu::flatten]] static void walk(const Body body, int64_t first, int64_t last) {
    for (int64_t slice = first; slice < last; ++slice) body.template on_host<Contiguous>(slice);
  }

  /// Long offsets mean that x is read at random, so the matrix is streamed to leave x in the cache.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T read(const T* address) {
    return is_short ? *address : load_once(address);
  }
};

}  // namespace facet::sparse::detail
