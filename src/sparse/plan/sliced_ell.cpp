#include "sliced_ell.hpp"

#include <algorithm>

#include "exec/backend/warp.hpp"

namespace facet::sparse::detail {
namespace {

/// Goes through the steps of one slice: to count them, or to fill them. Each step starts at the
/// leftmost column that a lane has next, and takes the lanes whose next is within an offset's
/// reach.
struct WalkSlice {
  EntryView entries;
  const Piece* pieces;
  int64_t piece_count;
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
    const int64_t reach = short_offsets ? idle<std::uint16_t> : idle<std::uint32_t>;
    const bool fills = values.data != nullptr;
    Piece rest[facet::detail::known_lanes(most_lanes)] = {};
    int64_t next[facet::detail::known_lanes(most_lanes)];
    const auto look_ahead = [&](int lane) {
      next[lane] = rest[lane].length > 0 ? entries.column.index(rest[lane].first) : done;
    };
    for (int lane = 0; lane < lanes; ++lane) {
      if (slice * lanes + lane < piece_count) rest[lane] = pieces[slice * lanes + lane];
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

WalkSlice walk_of(const Instance& instance, const Entries& entries, const Pieces& pieces,
                  const Slices& slices) {
  return {entries.view(),
          pieces.list.data,
          pieces.count,
          slices.lanes,
          slices.short_offsets,
          slices.short_offsets && is_host(instance) && slices.lanes == host_lanes,
          slices.starts.data,
          slices.offset_starts.data,
          slices.full_steps.data,
          slices.bases.data,
          slices.offsets.elements,
          slices.values.elements};
}

int64_t steps_per_slice(const Entries& entries, const Slices& slices) {
  return entries.count / std::max<int64_t>(slices.count, 1) + host_lanes;
}

}  // namespace

Pieces whole_rows(const Instance& instance, int64_t rows, const int64_t* pointers) {
  Pieces pieces{rows, Storage<Piece>(instance, "sparse::pieces", rows)};
  Piece* const list = pieces.list.data;
  const auto describe = KOKKOS_LAMBDA(int64_t row) {
    list[row] = {pointers[row], 1, static_cast<std::int32_t>(pointers[row + 1] - pointers[row])};
  };
  for_each(instance, "facet::sparse::list_pieces", rows, describe, grain);
  return pieces;
}

Slices lay_out(const Instance& instance, const Entries& entries, const Pieces& pieces, int lanes,
               bool short_offsets) {
  Slices slices{.lanes = lanes,
                .pieces = pieces.count,
                .count = divide_up(pieces.count, lanes),
                .short_offsets = short_offsets};
  slices.starts = Storage<int64_t>(instance, "sparse::slices", slices.count + 1);
  slices.offset_starts = Storage<int64_t>(instance, "sparse::slices", slices.count + 1);
  slices.full_steps = Storage<std::int32_t>(instance, "sparse::slices", slices.count + 1);
  // The slice past the last has no pieces, and so no steps.
  for_each(instance, "facet::sparse::count_steps", slices.count + 1,
           walk_of(instance, entries, pieces, slices), grain_for(steps_per_slice(entries, slices)));
  slices.steps = exclusive_scan(instance, slices.starts.data, slices.count + 1);
  slices.steps_with_offsets = exclusive_scan(instance, slices.offset_starts.data, slices.count + 1);
  return slices;
}

void fill(const Instance& instance, const Entries& entries, const Pieces& pieces, Slices& slices) {
  const int64_t slots = slices.steps * slices.lanes;
  const bool is_short = slices.short_offsets;
  slices.bases = Storage<std::int32_t>(instance, "sparse::slices", is_short ? slices.steps : 0);
  slices.offsets =
      Field::allocate(instance, "sparse::slices", is_short ? ElementType::i16 : ElementType::i32,
                      slices.steps_with_offsets * slices.lanes);
  slices.values = Field::allocate(instance, "sparse::slices", entries.value_type(), slots);
  clear(instance, slices.values.buffer);
  for_each(instance, "facet::sparse::fill_slices", slices.count,
           walk_of(instance, entries, pieces, slices), grain_for(steps_per_slice(entries, slices)));
  fence(instance, "facet::sparse::fill_slices");
}

}  // namespace facet::sparse::detail
