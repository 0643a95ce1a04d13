#include <array>

#include "exec/backend/simd.hpp"
#include "packed_warps.hpp"
#include "product.hpp"
#include "sparse/formats/bitmap_blocks.hpp"

namespace facet::sparse::detail {
namespace {

using facet::detail::prefetch_ahead;
using facet::detail::Simd;
using GpuWarp = facet::detail::Warp<Gpu>;

template <class Value>
struct Packed {
  using Scalar = ScalarOf<Value>;

  BitmapBlocks blocks;
  const Value* values;
  Operands<Scalar> operands;

  /// Adds a block's terms, entry by entry, to the sums of its rows or, transposed, of its columns.
  KOKKOS_FUNCTION void add_block(Scalar* sums, int64_t block, bool transposed, int64_t first_x,
                                 int64_t vector) const {
    const Value* value = values + blocks.offsets[block];
    for (int row = 0; row < side; ++row) {
      for (std::uint32_t bits = blocks.bits[block * side + row]; bits != 0; bits &= bits - 1) {
        const int column = lowest_bit(bits);
        sums[transposed ? column : row] +=
            widen(*value++) * operands.x(first_x + (transposed ? row : column), vector);
      }
    }
  }
};

/// The portable kernel, which also does all transposed products. A line is a block row or, in a
/// transposed product, a block column. Each thread takes a group of blocks in one line.
template <class Value>
struct ScatterBlocks {
  Packed<Value> packed;
  bool transposed;
  int groups;  ///< The groups of blocks in each line.

  KOKKOS_FUNCTION void operator()(int64_t item) const {
    const BitmapBlocks& blocks = packed.blocks;
    const int64_t line = item / groups;
    const int64_t length = transposed ? blocks.block_rows : blocks.block_columns;
    const Share share = share_of(length, 1, static_cast<int>(item % groups), groups);
    const int64_t elements = (transposed ? blocks.columns : blocks.rows) - line * side;
    for (int64_t vector = 0; vector < packed.operands.vectors; ++vector) {
      ScalarOf<Value> sums[side] = {};
      for (int64_t k = share.begin; k < share.end; ++k) {
        const int64_t block =
            transposed ? k * blocks.block_columns + line : line * blocks.block_columns + k;
        packed.add_block(sums, block, transposed, k * side, vector);
      }
      for (int i = 0; i < side && i < elements; ++i) {
        packed.operands.add(line * side + i, vector, sums[i]);
      }
    }
  }
};

template <class Value>
void scatter_blocks(const Instance& instance, const Packed<Value>& packed, const Product& product) {
  const BitmapBlocks& blocks = packed.blocks;
  const int64_t lines = product.transposed ? blocks.block_columns : blocks.block_rows;
  const auto groups =
      static_cast<int>(std::min(divide_up(concurrency(instance), lines), blocks.count() / lines));
  scale(instance, product);
  for_each(instance, packed_label, lines * groups,
           ScatterBlocks<Value>{packed, product.transposed, groups},
           grain_for(blocks.count() * side / (lines * groups)));
}

/// Multiplies a block row with the host's SIMD instructions. Each row has a sum in each lane, and
/// these are added up only at the end.
template <class Value>
void expand_block_row(const Packed<Value>& packed, int64_t block_row, int64_t vector) {
  using Scalar = ScalarOf<Value>;
  using Lanes = Simd<Value>;
  constexpr int lanes = Lanes::lanes;
  constexpr int steps = side / lanes;
  const BitmapBlocks blocks = packed.blocks;
  const auto& x = packed.operands.x;
  alignas(64) Scalar lane_sums[side][lanes] = {};
  Scalar sums[side] = {};
  for (int64_t block_column = 0; block_column < blocks.block_columns; ++block_column) {
    const int64_t block = block_row * blocks.block_columns + block_column;
    if (blocks.end(block) == blocks.offsets[block]) continue;
    const Scalar* elements = &x(block_column * side, vector);
    Scalar copied[side];
    if (const int64_t left = blocks.columns - block_column * side; x.step != 1 || left < side) {
      for (int k = 0; k < side; ++k) copied[k] = k < left ? elements[k * x.step] : Scalar();
      elements = copied;
    }
    typename Lanes::Vector in_x[steps];
    typename Lanes::Vector times_zero{};
    for (int step = 0; step < steps; ++step) {
      in_x[step] = Lanes::load(elements + step * lanes);
      times_zero = Lanes::multiply_add(in_x[step], typename Lanes::Vector{}, times_zero);
    }
    // The SIMD loop multiplies absent entries as zeros, which is right only where x is finite. It
    // also loads whole vectors of values, which must not reach past the last value.
    if (Lanes::has_nan(times_zero) || blocks.end(block) + lanes > blocks.entries) {
      packed.add_block(sums, block, false, block_column * side, vector);
      continue;
    }
    const Value* value = packed.values + blocks.offsets[block];
    const std::uint32_t* const words = blocks.bits + block * side;
    prefetch_ahead(words, 512);
    prefetch_ahead(words + side / 2, 512);
    for (int row = 0; row < side; ++row) {
      prefetch_ahead(value);
      if (sizeof(Value) == 8) prefetch_ahead(value + 8);
      const std::uint32_t word = words[row];
      auto sum = Lanes::load(lane_sums[row]);
      for (int step = 0; step < steps; ++step) {
        const std::uint32_t bits = word >> (step * lanes) & ((1U << lanes) - 1);
        sum = Lanes::multiply_add(Lanes::expand(value, bits), in_x[step], sum);
        value += count_bits(bits);
      }
      Lanes::store(lane_sums[row], sum);
    }
  }
  for (int row = 0; row < side && block_row * side + row < blocks.rows; ++row) {
    for (const Scalar sum : lane_sums[row]) sums[row] += sum;
    packed.operands.store(block_row * side + row, vector, sums[row]);
  }
}

template <class Value>
void expand_on_host(const Instance& host, const Packed<Value>& packed) {
  const BitmapBlocks& blocks = packed.blocks;
  for_each_share(
      host, packed_label, blocks.block_rows,
      [&](int64_t block_row) { return block_row * blocks.block_columns * side; },
      [&](int64_t first, int64_t last) {
        for (int64_t block_row = first; block_row < last; ++block_row) {
          for (int64_t vector = 0; vector < packed.operands.vectors; ++vector) {
            expand_block_row(packed, block_row, vector);
          }
        }
      },
      grain);
}

template <class Value>
void multiply_packed(const Instance& instance, const Matrix& matrix, const Product& product,
                     [[maybe_unused]] std::byte* workspace) {
  using Scalar = ScalarOf<Value>;
  const Packed<Value> packed{BitmapBlocks(matrix), static_cast<const Value*>(matrix.handle(0)),
                             Operands<Scalar>(product)};
  if constexpr (Simd<Value>::lanes > 1) {
    if (!product.transposed && is_host(instance)) return expand_on_host(instance, packed);
  }
  if constexpr (GpuWarp::exists) {
    if (!product.transposed && !is_host(instance)) {
      return multiply_in_warps<GpuWarp, Value>(instance, packed.blocks, packed.values,
                                               packed.operands,
                                               reinterpret_cast<Scalar*>(workspace));
    }
  }
  scatter_blocks(instance, packed, product);
}

}  // namespace

int packed_lanes(const Instance& instance, ElementType values) {
  if (!is_host(instance)) return GpuWarp::exists ? side : 1;
  return visit_in(ValueTypes{}, values,
                  []<class Value>(std::type_identity<Value>) { return Simd<Value>::lanes; });
}

std::size_t packed_workspace(const Instance& instance, const Matrix& matrix) {
  if (is_host(instance) || !GpuWarp::exists) return 0;
  const BitmapBlocks blocks(matrix);
  return blocks.block_rows * BlockRanges(instance, blocks).per_row * side *
         size_of(vector_type(matrix.descriptor().type()));
}

Multiplier packed_multiplier(const Instance& instance, const Matrix& matrix) {
  const auto multiply =
      visit_in(ValueTypes{}, matrix.descriptor().type(),
               []<class Value>(std::type_identity<Value>) { return &multiply_packed<Value>; });
  return with_workspace(instance, {.bytes = packed_workspace(instance, matrix)},
                        [=](const Instance& on, const Product& product, std::byte* workspace) {
                          multiply(on, matrix, product, workspace);
                        });
}

}  // namespace facet::sparse::detail
