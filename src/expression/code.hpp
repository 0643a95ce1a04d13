#pragma once

#include <facet/array/array.hpp>
#include <facet/core/limits.hpp>
#include <facet/ops/program.hpp>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

// A program bound to its arrays: plain data, which a GPU takes as a kernel's argument.
namespace facet::detail {

/// An input or output, with its strides in elements for the dimensions of a `Code`.
struct Bound {
  char* data;
  int bytes;  ///< of an element
  std::int64_t strides[limits::rank];
};

struct Step {
  Instruction instruction;
  std::int8_t output;  ///< The array that its result is stored in, or -1.
  std::uint8_t slot;   ///< Holds its result until the last step that needs it.
  bool kept;           ///< The ending, or a step after the next one, needs it.
};

/// The broadcast shape, with dimensions merged where all arrays allow it, and the fastest first. A
/// *row* runs along that one. There is at least one.
struct Iteration {
  int rank;
  std::int64_t extents[limits::rank];
  std::int64_t size;

  /// The elements from an array's first to the start of a row.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t row_start(const Bound& array,
                                                                   std::int64_t row) const {
    std::int64_t offset = 0;
    int d = 1;
    for (; d + 1 < rank && row >= extents[d]; row /= extents[d++]) {
      offset += row % extents[d] * array.strides[d];
    }
    return rank > 1 ? offset + row * array.strides[d] : 0;
  }
};

struct CodeCounts {
  int width;  ///< The bytes of the widest value.
  int input_count, array_count, constant_count, step_count, slot_count;
  int condition;                                 ///< The step that has the filter's results, or -1.
  std::uint8_t results[limits::program_arrays];  ///< The step of each of the program's results.
};

template <int MostArrays, int MostConstants, int MostSteps>
struct SizedCode : Iteration, CodeCounts {
  SizedCode() {}  // NOLINT(modernize-use-equals-default): that would let `{}` fill the arrays

  /// From another that `fits`.
  template <class Other>
  explicit SizedCode(const Other& other) : Iteration(other), CodeCounts(other) {
    std::copy_n(other.steps, step_count, steps);
    std::copy_n(other.arrays, array_count, arrays);
    std::copy_n(other.constants, constant_count, constants);
    std::copy_n(other.constant_bytes, constant_count, constant_bytes);
  }

  static bool fits(const CodeCounts& counts) {
    return counts.array_count <= MostArrays && counts.constant_count <= MostConstants &&
           counts.step_count <= MostSteps;
  }

  Step steps[MostSteps];
  Bound arrays[MostArrays];  ///< The inputs, then the outputs.
  Bits128 constants[MostConstants];
  std::uint8_t constant_bytes[MostConstants];
};

using Code = SizedCode<limits::program_arrays, limits::program_constants,
                       limits::program_steps + limits::program_arrays>;

/// Has room for most single operations. A launch takes longer the more bytes it passes.
using ShortCode = SizedCode<4, 2, 4>;

using Arrays = std::span<const Array* const>;

inline std::vector<const Array*> pointers_to(const std::vector<Array>& arrays) {
  std::vector<const Array*> pointers;
  pointers.reserve(arrays.size());
  for (const Array& array : arrays) pointers.push_back(&array);
  return pointers;
}

/// The shape to which all stretch. Throws `ShapeError`.
Shape broadcast_shape(Arrays arrays);

/// Throws `ShapeError` unless the results and the filter pair up: each has the shape of the whole,
/// or rank 0. If they may `stretch`, the rank of the whole will do.
void check_paired(const Program& program, Arrays inputs, bool stretch);

/// Throws `LimitError` if the program holds too many results at one time.
void check_slots(const Program& program, bool stores);

/// The inputs have the program's types, and stretch to `shape`. The outputs have that shape, and go
/// with no filter. With none, the results are left for an ending: in their slots, or for a
/// reduction in the last step. Throws as `check_slots` does.
Code bind(const Program& program, const Shape& shape, Arrays inputs, Arrays outputs);

}  // namespace facet::detail
