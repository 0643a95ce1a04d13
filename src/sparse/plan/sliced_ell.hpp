#pragma once

#include <cstdint>
#include <limits>

#include "policy.hpp"
#include "sparse/convert/entries.hpp"
#include "sparse/products/product.hpp"
#include "sparse/storage.hpp"

/// Sliced ELLPACK (SELL), in which `short_offsets` and `balanced` store a matrix. A slice is a few
/// lanes that each take one entry in every step, and the entries of a step lie side by side. So a
/// GPU's loads coalesce, and a CPU has independent sums and no branch at the end of a row. The
/// matrix has fewer than 2³¹ rows and columns.
namespace facet::sparse::detail {

/// The offset that marks padding: a step in which a lane has no entry.
template <class Offset>
inline constexpr Offset padding = std::numeric_limits<Offset>::max();

/// The entries of one row that one lane multiplies: `first`, `first + stride`, and so on.
struct Segment {
  int64_t first;
  std::int32_t stride;
  std::int32_t length;
};

using Segments = Storage<Segment>;

/// On the host, a slice with short offsets is diagonal if the columns of each step are consecutive,
/// as inside a stencil. It then stores no offsets, and its bases as `~base`.
struct SlicedEll {
  int lanes = 0;
  int64_t segments = 0;
  int64_t count = 0;
  int64_t steps = 0;
  int64_t steps_with_offsets = 0;
  bool short_offsets = false;          ///< u16 from each step's base, or else u32 columns.
  Storage<int64_t> starts{};           ///< The first step of each slice, and the end of the last.
  Storage<int64_t> offset_starts{};    ///< The same, counting only steps with offsets.
  Storage<std::int32_t> full_steps{};  ///< Each slice's steps before its first padding.
  Storage<std::int32_t> bases{};       ///< The leftmost column of each step.
  ElementBuffer offsets{};             ///< One for each step and lane, as are the values.
  ElementBuffer values{};

  [[nodiscard]] std::size_t bytes() const {
    return starts.buffer.size() + offset_starts.buffer.size() + full_steps.buffer.size() +
           bases.buffer.size() + offsets.buffer.size() + values.buffer.size();
  }
};

/// Returns each row as one segment.
Segments whole_rows(const Instance& instance, int64_t rows, const int64_t* pointers);

/// Returns slices whose steps are counted, and which `fill_slices` then fills with the entries.
SlicedEll count_steps(const Instance& instance, const Entries& entries, const Segments& segments,
                      int lanes, bool short_offsets);

void fill_slices(const Instance& instance, const Entries& entries, const Segments& segments,
                 SlicedEll& slices);

/// Multiplies by slices of whole rows with short offsets. It takes no transposed products.
Multiplier sliced_multiplier(const SlicedEll& slices);

}  // namespace facet::sparse::detail
