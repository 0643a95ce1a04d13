#include "sliced_ell.hpp"

#include <algorithm>

#include "exec/backend/warp.hpp"

namespace facet::sparse::detail {
namespace {

/// Goes through the steps of one slice, to count them or, once `values` exists, to fill them. A
/// step's base is the least next column of any lane. A lane gets padding if it has no entries left,
/// or if its next column is too far from the base for an offset.
struct WalkSlice {
  EntryView entries;
  const Segment* segments;
  int64_t segment_count;
  int lanes;
  bool short_offsets;
  bool finds_diagonals;
  int64_t* starts;
  int64_t* offset_starts;
  std::int32_t* full_steps;
  std::int32_t* bases;
  Elements offsets;
  Elements values;

  KOKKOS_FUNCTION void operator()(int64_t slice) const {
    constexpr int64_t done = int64_t{1} << 40;
    const int64_t reach = short_offsets ? padding<std::uint16_t> : padding<std::uint32_t>;
    const bool fills = values.data != nullptr;
    Segment rest[facet::detail::known_lanes(most_lanes)] = {};
    int64_t next[facet::detail::known_lanes(most_lanes)];
    const auto look_ahead = [&](int lane) {
      next[lane] = rest[lane].length > 0 ? entries.column.index(rest[lane].first) : done;
    };
    for (int lane = 0; lane < lanes; ++lane) {
      if (slice * lanes + lane < segment_count) rest[lane] = segments[slice * lanes + lane];
      look_ahead(lane);
    }
    bool diagonal = fills ? offset_starts[slice] == offset_starts[slice + 1] : finds_diagonals;
    bool full = true;
    int64_t step = 0;
    for (full_steps[slice] = 0;; ++step) {
      int64_t base = done;
      for (int lane = 0; lane < lanes; ++lane) base = Kokkos::min(base, next[lane]);
      if (base == done) break;
      if (!short_offsets) base = 0;
      if (fills && short_offsets) bases[starts[slice] + step] = diagonal ? ~base : base;
      for (int lane = 0; lane < lanes; ++lane) {
        const int64_t offset = Kokkos::min(next[lane] - base, reach);
        diagonal = diagonal && offset == lane;
        full = full && offset != reach;
        if (fills && !diagonal) {
          offsets.set_index((offset_starts[slice] + step) * lanes + lane, offset);
        }
        if (offset == reach) continue;
        if (fills) {
          values.copy_value((starts[slice] + step) * lanes + lane, entries.value, rest[lane].first);
        }
        rest[lane].first += rest[lane].stride;
        --rest[lane].length;
        look_ahead(lane);
      }
      if (full) ++full_steps[slice];
    }
    if (fills) return;
    starts[slice] = step;
    offset_starts[slice] = diagonal ? 0 : step;
  }
};

void walk_slices(const Instance& instance, const char* label, int64_t count, const Entries& entries,
                 const Segments& segments, const SlicedEll& slices) {
  const WalkSlice walk{
      .entries = entries.view(),
      .segments = segments.data,
      .segment_count = segments.count,
      .lanes = slices.lanes,
      .short_offsets = slices.short_offsets,
      .finds_diagonals = slices.short_offsets && is_host(instance) && slices.lanes == host_lanes,
      .starts = slices.starts.data,
      .offset_starts = slices.offset_starts.data,
      .full_steps = slices.full_steps.data,
      .bases = slices.bases.data,
      .offsets = slices.offsets.elements,
      .values = slices.values.elements};
  const int64_t entries_per_slice = entries.count / std::max<int64_t>(slices.count, 1);
  for_each(instance, label, count, walk, grain_for(entries_per_slice + host_lanes));
}

}  // namespace

Segments whole_rows(const Instance& instance, int64_t rows, const int64_t* pointers) {
  Segments segments(instance, "sparse::segments", rows);
  Segment* const list = segments.data;
  const auto describe = KOKKOS_LAMBDA(int64_t row) {
    list[row] = {pointers[row], 1, static_cast<std::int32_t>(pointers[row + 1] - pointers[row])};
  };
  for_each(instance, "facet::sparse::list_segments", rows, describe, grain);
  return segments;
}

SlicedEll count_steps(const Instance& instance, const Entries& entries, const Segments& segments,
                      int lanes, bool short_offsets) {
  SlicedEll slices{.lanes = lanes,
                   .segments = segments.count,
                   .count = divide_up(segments.count, lanes),
                   .short_offsets = short_offsets};
  slices.starts = Storage<int64_t>(instance, "sparse::slices", slices.count + 1);
  slices.offset_starts = Storage<int64_t>(instance, "sparse::slices", slices.count + 1);
  slices.full_steps = Storage<std::int32_t>(instance, "sparse::slices", slices.count + 1);
  // The extra slice has no segments, so the scans turn its 0 into the end of the last slice.
  walk_slices(instance, "facet::sparse::count_steps", slices.count + 1, entries, segments, slices);
  slices.steps = exclusive_scan(instance, slices.starts.data, slices.count + 1);
  slices.steps_with_offsets = exclusive_scan(instance, slices.offset_starts.data, slices.count + 1);
  return slices;
}

void fill_slices(const Instance& instance, const Entries& entries, const Segments& segments,
                 SlicedEll& slices) {
  const int64_t slots = slices.steps * slices.lanes;
  const bool is_short = slices.short_offsets;
  slices.bases = Storage<std::int32_t>(instance, "sparse::slices", is_short ? slices.steps : 0);
  slices.offsets = ElementBuffer::allocate(instance, "sparse::slices",
                                           is_short ? ElementType::i16 : ElementType::i32,
                                           slices.steps_with_offsets * slices.lanes);
  slices.values = ElementBuffer::allocate(instance, "sparse::slices", entries.value_type(), slots);
  clear(instance, slices.values.buffer);
  walk_slices(instance, "facet::sparse::fill_slices", slices.count, entries, segments, slices);
  fence(instance, "facet::sparse::fill_slices");
}

}  // namespace facet::sparse::detail
