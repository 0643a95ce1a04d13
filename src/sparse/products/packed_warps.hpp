#pragma once

#include <cstdint>

#include "exec/backend/warp.hpp"
#include "product.hpp"
#include "sparse/formats/bitmap_blocks.hpp"
#include "sparse/loops.hpp"

/// The plain packed product on a GPU. Each block row is split into ranges of blocks. A warp takes
/// one range, with a lane for each row, and a second kernel adds up each row's partial sums.
namespace facet::sparse::detail {

inline constexpr const char* packed_label = "facet::sparse::multiply_packed";

/// How each block row is split into ranges.
struct BlockRanges {
  int length = 0;  ///< The blocks of a range. Each lane holds the offset of at most one.
  int64_t per_row = 0;

  BlockRanges(const Instance& gpu, const BitmapBlocks& blocks) {
    const int64_t warps = std::max(concurrency(gpu) / side, 1);
    length = static_cast<int>(std::clamp<int64_t>(blocks.count() / warps, 4, side));
    per_row = divide_up(blocks.block_columns, length);
  }
};

/// Each lane reads its own row's values, so the warp's loads do not coalesce. A `Staged` warp
/// therefore first copies the values of several blocks into scratch memory, 16 bytes for each lane.
template <class Warp, class Value, bool Staged>
struct MultiplyBlockRange {
  using Scalar = ScalarOf<Value>;

  static_assert(Warp::lanes == side);

  static constexpr int warps = 4;
  static constexpr int per_copy = 16 / sizeof(Value);
  static constexpr int capacity = Staged ? side * side + per_copy : 0;

  BitmapBlocks blocks;
  BlockRanges ranges;
  const Value* values;
  Operands<Scalar> operands;
  int64_t vector;
  Scalar* sums;  ///< A partial sum for each block row, range and lane.

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& /*team*/, [[maybe_unused]] int64_t number) const {
    KOKKOS_IF_ON_DEVICE((run(number);))
  }

  KOKKOS_FUNCTION void run(int64_t number) const {
    const int lane = Warp::lane();
    const int64_t block_column = number % ranges.per_row * ranges.length;
    const int64_t first_block = number / ranges.per_row * blocks.block_columns + block_column;
    const int length = Kokkos::min<int64_t>(ranges.length, blocks.block_columns - block_column);

    // Positions count from an aligned place before the range's first value, and so fit in an int.
    const int64_t origin = blocks.offsets[first_block] & -per_copy;
    const int64_t own_block = first_block + Kokkos::min(lane, length - 1);
    const int own_start = blocks.offsets[own_block] - origin;
    const int own_end = blocks.end(own_block) - origin;
    const Value* const from = values + origin;

    auto* const x = reinterpret_cast<Scalar*>(
        Warp::template scratch<warps, side * sizeof(Scalar) + capacity * sizeof(Value)>());
    auto* const staged = reinterpret_cast<Value*>(x + side);
    int staged_blocks = 0;
    int staged_start = 0;

    const std::uint32_t* next_word = blocks.bits + first_block * side + lane;
    const Scalar* next_element = &operands.x(block_column * side + lane, vector);
    const int64_t x_step = operands.x.step * side;
    const int with_column = Kokkos::min<int64_t>(
        length,
        divide_up(Kokkos::max<int64_t>(blocks.columns - block_column * side - lane, 0), side));
    std::uint32_t next_bits = load_once(next_word);
    Scalar next_x = with_column > 0 ? *next_element : Scalar();

    Scalar sum{};
    for (int block = 0; block < length; ++block) {
      std::uint32_t bits = next_bits;
      const Scalar own_x = next_x;
      if (block + 1 < length) next_bits = load_once(next_word += side);
      if (block + 1 < with_column) next_x = *(next_element += x_step);
      const int start = Warp::shuffle(own_start, block);
      Warp::barrier();
      if (Staged && block == staged_blocks) {
        staged_start = start & -per_copy;
        staged_blocks = Warp::count(own_end - staged_start <= capacity);
        const int count = Warp::shuffle(own_end, staged_blocks - 1) - staged_start;
        for (int k = lane * per_copy; k < count; k += side * per_copy) {
          if (origin + staged_start + k + per_copy <= blocks.entries) {
            Warp::start_copy(staged + k, from + staged_start + k);
          } else {  // A copy of 16 bytes would read past the matrix's last value.
            for (int i = k; i < count; ++i) staged[i] = from[staged_start + i];
          }
        }
        Warp::finish_copies();
      }
      x[lane] = own_x;
      const int end = start + Warp::inclusive_scan(count_bits(bits));
      Warp::barrier();
      const Value* value = Staged ? staged + (end - staged_start) : from + end;
      while (bits != 0) {
        const int column = Warp::highest_bit(bits);
        bits ^= 1U << column;
        sum += widen(*--value) * x[column];
      }
    }
    sums[number * side + lane] = sum;
  }
};

template <class Scalar>
struct AddPartialSums {
  const Scalar* sums;
  int64_t ranges;
  Operands<Scalar> operands;
  int64_t vector;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, int64_t row) const {
    const Scalar* const first = sums + row / side * ranges * side + row % side;
    Scalar total{};
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, ranges),
        [&](int64_t range, Scalar& sum) { sum += first[range * side]; }, total);
    Kokkos::single(Kokkos::PerThread(team), [&] { operands.store(row, vector, total); });
  }
};

template <class Warp, class Value>
void multiply_in_warps(const Instance& gpu, const BitmapBlocks& blocks, const Value* values,
                       const Operands<ScalarOf<Value>>& operands, ScalarOf<Value>* sums) {
  using Scalar = ScalarOf<Value>;
  // A block of c128 for each warp would not fit in scratch.
  constexpr bool can_stage = sizeof(Value) <= 8;
  const BlockRanges ranges(gpu, blocks);
  const bool stage = reinterpret_cast<std::uintptr_t>(values) % 16 == 0 &&
                     blocks.entries * int{sizeof(Value)} > 640 * blocks.count();
  const auto launch = [&]<class Kernel>(const Kernel& kernel) {
    // These bounds leave each lane the 64 registers that the kernel was tuned for. Asking for eight
    // small teams would do so too, but their staged values do not fit on one multiprocessor.
    for_each_in_lanes<Kokkos::LaunchBounds<1024, 1>, Kernel::warps * side>(
        std::get<Gpu>(gpu), packed_label, blocks.block_rows * ranges.per_row, side, kernel);
  };
  for (int64_t vector = 0; vector < operands.vectors; ++vector) {
    if (stage) {
      launch(MultiplyBlockRange<Warp, Value, can_stage>{blocks, ranges, values, operands, vector,
                                                        sums});
    } else {
      launch(
          MultiplyBlockRange<Warp, Value, false>{blocks, ranges, values, operands, vector, sums});
    }
    for_each_in_lanes(std::get<Gpu>(gpu), packed_label, blocks.rows,
                      lanes_for(ranges.per_row / 2, side),
                      AddPartialSums<Scalar>{sums, ranges.per_row, operands, vector});
  }
}

}  // namespace facet::sparse::detail
