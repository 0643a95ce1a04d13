#pragma once

#include <cstdint>

#include "exec/backend/warp.hpp"
#include "product.hpp"
#include "sparse/formats/bitmap_blocks.hpp"
#include "sparse/loops.hpp"

/// The plain packed product on a GPU. A warp takes a run of neighbouring blocks, with a lane for
/// each row, and a second kernel adds up the runs of each row.
namespace facet::sparse::detail {

/// How each row of blocks is cut into runs.
struct Runs {
  int length = 0;  ///< Blocks in a run: at most one per lane, which holds its offset.
  int64_t per_row = 0;

  Runs(const Instance& gpu, const Blocks& blocks) {
    const int64_t warps = std::max(concurrency(gpu) / side, 1);
    length = static_cast<int>(std::clamp<int64_t>(blocks.count() / warps, 4, side));
    per_row = divide_up(blocks.across, length);
  }
};

/// A lane's values are neighbours, but the lanes' are not. So unless there are few, a `Staged` warp
/// first copies those of several blocks into scratch, 16 bytes at a time.
template <class Warp, class Value, bool Staged>
struct MultiplyRun {
  using Scalar = ScalarOf<Value>;

  static_assert(Warp::lanes == side);

  static constexpr int warps = 4;
  static constexpr int per_copy = 16 / sizeof(Value);
  static constexpr int room = Staged ? side * side + per_copy : 0;

  Blocks blocks;
  Runs runs;
  const Value* values;
  Operands<Scalar> operands;
  int64_t vector;
  Scalar* sums;  ///< For each row of blocks, each run and each lane.

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& /*team*/, [[maybe_unused]] int64_t number) const {
    KOKKOS_IF_ON_DEVICE((run(number);))
  }

  KOKKOS_FUNCTION void run(int64_t number) const {
    const int lane = Warp::lane();
    const int64_t strip = number % runs.per_row * runs.length;
    const int64_t first_block = number / runs.per_row * blocks.across + strip;
    const int length = Kokkos::min<int64_t>(runs.length, blocks.across - strip);

    // Positions count from an aligned place before the run's first value, and so fit in an int.
    const int64_t origin = blocks.offsets[first_block] & -per_copy;
    const int64_t own_block = first_block + Kokkos::min(lane, length - 1);
    const int own_start = blocks.offsets[own_block] - origin;
    const int own_end = blocks.end(own_block) - origin;
    const Value* const from = values + origin;

    auto* const x = reinterpret_cast<Scalar*>(
        Warp::template scratch<warps, side * sizeof(Scalar) + room * sizeof(Value)>());
    auto* const staged = reinterpret_cast<Value*>(x + side);
    int staged_blocks = 0;
    int staged_start = 0;

    const std::uint32_t* next_word = blocks.bits + first_block * side + lane;
    const Scalar* next_element = &operands.x(strip * side + lane, vector);
    const int64_t x_step = operands.x.step * side;
    const int with_column = Kokkos::min<int64_t>(
        length, divide_up(Kokkos::max<int64_t>(blocks.columns - strip * side - lane, 0), side));
    std::uint32_t next_bits = load_once(next_word);
    Scalar next_x = with_column > 0 ? *next_element : Scalar();

    Scalar sum{};
    for (int block = 0; block < length; ++block) {
      std::uint32_t bits = next_bits;
      const Scalar own_x = next_x;
      if (block + 1 < length) next_bits = load_once(next_word += side);
      if (block + 1 < with_column) next_x = *(next_element += x_step);
      const int start = Warp::value_of_lane(own_start, block);
      Warp::barrier();
      if (Staged && block == staged_blocks) {
        staged_start = start & -per_copy;
        staged_blocks = Warp::count(own_end - staged_start <= room);
        const int count = Warp::value_of_lane(own_end, staged_blocks - 1) - staged_start;
        for (int k = lane * per_copy; k < count; k += side * per_copy) {
          if (origin + staged_start + k + per_copy <= blocks.entries) {
            Warp::start_copy(staged + k, from + staged_start + k);
          } else {  // The last values of all, which a whole copy would pass.
            for (int i = k; i < count; ++i) staged[i] = from[staged_start + i];
          }
        }
        Warp::finish_copies();
      }
      x[lane] = own_x;
      const int end = start + Warp::running_sum(count_bits(bits));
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
struct AddRuns {
  const Scalar* sums;
  int64_t runs;
  Operands<Scalar> operands;
  int64_t vector;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, int64_t row) const {
    const Scalar* const first = sums + row / side * runs * side + row % side;
    Scalar total{};
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, runs),
        [&](int64_t run, Scalar& sum) { sum += first[run * side]; }, total);
    Kokkos::single(Kokkos::PerThread(team), [&] { operands.store(row, vector, total); });
  }
};

template <class Warp, class Value>
void multiply_in_warps(const Instance& gpu, const Matrix& matrix, const Product& product,
                       ScalarOf<Value>* sums) {
  using Scalar = ScalarOf<Value>;
  constexpr const char* label = "facet::sparse::multiply_packed";
  // A block of c128 for each warp would not fit in scratch.
  constexpr bool can_stage = sizeof(Value) <= 8;
  const Blocks blocks(matrix);
  const Runs runs(gpu, blocks);
  const Operands<Scalar> operands(product);
  const auto* const values = static_cast<const Value*>(matrix.handle(0));
  const bool stage = reinterpret_cast<std::uintptr_t>(values) % 16 == 0 &&
                     blocks.entries * int{sizeof(Value)} > 640 * blocks.count();
  const auto launch = [&]<class Kernel>(const Kernel& kernel) {
    // These bounds leave each lane the 64 registers that the kernel was tuned for. Asking for eight
    // small teams would do so too, but their staged values do not fit on one multiprocessor.
    for_each_in_lanes<Kokkos::LaunchBounds<1024, 1>, Kernel::warps * side>(
        std::get<Gpu>(gpu), label, blocks.down * runs.per_row, side, kernel);
  };
  for (int64_t vector = 0; vector < operands.vectors; ++vector) {
    if (stage) {
      launch(MultiplyRun<Warp, Value, can_stage>{blocks, runs, values, operands, vector, sums});
    } else {
      launch(MultiplyRun<Warp, Value, false>{blocks, runs, values, operands, vector, sums});
    }
    for_each_in_lanes(std::get<Gpu>(gpu), label, blocks.rows, lanes_for(runs.per_row / 2, side),
                      AddRuns<Scalar>{sums, runs.per_row, operands, vector});
  }
}

}  // namespace facet::sparse::detail
