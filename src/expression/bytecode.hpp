#pragma once

#include <facet/array/array.hpp>
#include <facet/core/limits.hpp>
#include <facet/ops/program.hpp>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

// *Bytecode* is a program that is bound to its arrays. It is plain data, so a GPU can take it as a
// kernel's argument.
namespace facet::detail {

/// An input or output. Its strides count elements along the dimensions of the `IterationSpace`.
struct BoundArray {
  char* data;
  int bytes;  ///< The size of one element.
  std::int64_t strides[limits::rank];
};

struct Step {
  Instruction instruction;
  std::int8_t output;  ///< The array that its result is stored in, or -1.
  std::uint8_t slot;   ///< The register that holds its result until the last use.
  bool spills;         ///< The result is used after the next step, so a GPU stores it in its slot.
};

/// The broadcast shape, with dimensions merged wherever all arrays allow it. It has at least one
/// dimension. The first varies fastest, and a *row* runs along it.
struct IterationSpace {
  int rank;
  std::int64_t extents[limits::rank];
  std::int64_t size;

  /// The offset of a row in an array, in elements.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t row_start(const BoundArray& array,
                                                                   std::int64_t row) const {
    std::int64_t offset = 0;
    int d = 1;
    for (; d + 1 < rank && row >= extents[d]; row /= extents[d++]) {
      offset += row % extents[d] * array.strides[d];
    }
    return rank > 1 ? offset + row * array.strides[d] : 0;
  }
};

struct BytecodeHeader {
  int width;  ///< The bytes of the widest value.
  int input_count, array_count, constant_count, step_count, slot_count;
  int condition;                                 ///< The step that has the filter's results, or -1.
  std::uint8_t results[limits::program_arrays];  ///< The step of each of the program's results.
};

template <int MostArrays, int MostConstants, int MostSteps>
struct SizedBytecode : IterationSpace, BytecodeHeader {
  SizedBytecode() {}  // NOLINT(modernize-use-equals-default): that would let `{}` fill the arrays

  /// Copies bytecode of another capacity, which must satisfy `fits`.
  template <class Other>
  explicit SizedBytecode(const Other& other) : IterationSpace(other), BytecodeHeader(other) {
    std::copy_n(other.steps, step_count, steps);
    std::copy_n(other.arrays, array_count, arrays);
    std::copy_n(other.constants, constant_count, constants);
    std::copy_n(other.constant_bytes, constant_count, constant_bytes);
  }

  static bool fits(const BytecodeHeader& counts) {
    return counts.array_count <= MostArrays && counts.constant_count <= MostConstants &&
           counts.step_count <= MostSteps;
  }

  Step steps[MostSteps];
  BoundArray arrays[MostArrays];  ///< The inputs, then the outputs.
  Bits128 constants[MostConstants];
  std::uint8_t constant_bytes[MostConstants];
};

using Bytecode = SizedBytecode<limits::program_arrays, limits::program_constants,
                               limits::program_steps + limits::program_arrays>;

/// This has room for most single operations. A kernel starts sooner with fewer bytes of arguments.
using ShortBytecode = SizedBytecode<4, 2, 4>;

using Arrays = std::span<const Array* const>;

inline std::vector<const Array*> pointers_to(const std::vector<Array>& arrays) {
  std::vector<const Array*> pointers;
  pointers.reserve(arrays.size());
  for (const Array& array : arrays) pointers.push_back(&array);
  return pointers;
}

/// The shape to which all the arrays broadcast. Throws `ShapeError`.
Shape broadcast_shape(Arrays arrays);

/// Throws `ShapeError` unless the filter and each result have the broadcast shape of all inputs, or
/// rank 0. If they may `stretch`, it is enough that they have its rank.
void check_paired(const Program& program, Arrays inputs, bool stretch);

/// Throws `LimitError` if the program holds too many results at one time.
void check_slots(const Program& program, bool stores);

/// The inputs have the program's types, and broadcast to `shape`. The outputs have that shape, and
/// a program with a filter takes none. Without outputs, the results stay in their slots, except
/// that a reduction's operand is the result of the last step. Throws as `check_slots` does.
Bytecode bind(const Program& program, const Shape& shape, Arrays inputs, Arrays outputs);

}  // namespace facet::detail
