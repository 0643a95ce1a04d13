#pragma once

#include <cstdint>
#include <limits>

#include "policy.hpp"
#include "sparse/convert/entries.hpp"
#include "sparse/products/product.hpp"
#include "sparse/storage.hpp"

/// The two forms that store a matrix in slices. A slice is a few lanes that go through their
/// entries in step, and the entries of one step lie side by side. So a GPU's loads coalesce, and a
/// CPU has independent sums and no branch at the end of a row. The matrix has fewer than 2³¹ rows
/// and columns.
namespace facet::sparse::detail {

/// In place of an offset, where a lane sits a step out.
template <class Offset>
inline constexpr Offset idle = std::numeric_limits<Offset>::max();

/// The entries of one lane: `first`, `first + stride`, and so on.
struct Piece {
  int64_t first;
  std::int32_t stride;
  std::int32_t length;
};

struct Pieces {
  int64_t count = 0;
  Storage<Piece> list{};
};

/// On the host, a slice with short offsets is diagonal if the columns of each step are consecutive,
/// as inside a stencil. It then stores no offsets, and its bases as `~base`.
struct Slices {
  int lanes = 0;
  int64_t pieces = 0;
  int64_t count = 0;
  int64_t steps = 0;
  int64_t steps_with_offsets = 0;
  bool short_offsets = false;          ///< u16 from a base per step, and else u32 from column 0.
  Storage<int64_t> starts{};           ///< The first step of each slice, and the end of the last.
  Storage<int64_t> offset_starts{};    ///< The same, counting only steps with offsets.
  Storage<std::int32_t> full_steps{};  ///< Those of each slice before any lane is idle.
  Storage<std::int32_t> bases{};       ///< The leftmost column of each step.
  Field offsets{};                     ///< For each step and lane, like the values.
  Field values{};

  [[nodiscard]] std::size_t bytes() const {
    return starts.buffer.size() + offset_starts.buffer.size() + full_steps.buffer.size() +
           bases.buffer.size() + offsets.buffer.size() + values.buffer.size();
  }
};

/// Each row as one piece.
Pieces whole_rows(const Instance& instance, int64_t rows, const int64_t* pointers);

/// Slices that have their steps counted, and no entries yet.
Slices lay_out(const Instance& instance, const Entries& entries, const Pieces& pieces, int lanes,
               bool short_offsets);

void fill(const Instance& instance, const Entries& entries, const Pieces& pieces, Slices& slices);

/// For plain products, with slices of whole rows and short offsets.
Multiplier sliced_multiplier(const Slices& slices);

}  // namespace facet::sparse::detail
