#include "policy.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "sparse/types.hpp"

namespace facet::sparse::detail {
namespace {

/// With fewer entries, starting a kernel takes all the time.
constexpr int64_t fewest_entries = 1 << 12;

/// The entries for each thread that the device runs at once.
int64_t entries_per_thread(const Features& features) {
  return features.entries / features.device.concurrency;
}

/// Whether the work is too little to keep a GPU busy, so that what counts is the longest chain of
/// loads and the number of kernels.
bool leaves_gpu_idle(const Features& features) {
  return !features.device.host && entries_per_thread(features) < 4;
}

int64_t mean_row(const Features& features) {
  return divide_up(features.entries, std::max<int64_t>(features.rows, 1));
}

bool is_uneven(const Features& features) {
  return features.longest_row >= std::max<int64_t>(16 * mean_row(features), 256);
}

int64_t element_size(const Features& features) {
  return static_cast<int64_t>(size_of(vector_type(features.values)));
}

/// The fraction of the bitmap's bits that are set. The bitmap is padded to whole blocks.
double density(const Features& features) {
  const auto padded = [](int64_t length) {
    return static_cast<double>(PackedLayout::blocks(length)) * PackedLayout::side;
  };
  return static_cast<double>(features.entries) / (padded(features.rows) * padded(features.columns));
}

/// The packed kernels' time grows with rows × columns, and that of the others with the entries.
bool suits_packed(const Features& features) {
  if (features.packed_lanes == 1 || features.vectors > 1 || leaves_gpu_idle(features)) return false;
  // A GPU needs many blocks to reach its full speed.
  if (!features.device.host)
    return density(features) >= (entries_per_thread(features) >= 60 ? 0.06 : 0.1);
  // A vector instruction pays if it takes more than 1.6 entries on average.
  return density(features) >= std::max(1.6 / features.packed_lanes, 0.25) &&
         PackedLayout::blocks(features.rows) >= 2 * features.device.concurrency - 1;
}

/// In this form a row is one thread's work, so no row may be much longer than a thread's share.
/// Only the GPU kernel reads the matrix once for several vectors.
bool suits_short_offsets(const Features& features) {
  if (features.vectors > 1 ? features.device.host : leaves_gpu_idle(features)) return false;
  const bool parallel =
      features.device.host
          ? features.device.concurrency == 1 ||
                16 * features.longest_row <= entries_per_thread(features)
          : features.longest_row <= std::max<int64_t>(2 * entries_per_thread(features), 32);
  return parallel && features.slots.value_or(0) <= features.entries + features.entries / 5;
}

/// The balanced form reads the matrix once for each vector. With several vectors, it still gains on
/// a GPU where CSR would leave lanes idle.
bool suits_balanced(const Features& features) {
  if (features.vectors == 1) return true;
  return !features.device.host &&
         (is_uneven(features) || (mean_row(features) <= 32 && entries_per_thread(features) >= 8));
}

/// The size of an x that is far too large for the nearer caches. A GPU's compute unit has about as
/// much cache as scratch memory.
int64_t large_x_bytes(const Features& features) {
  return features.device.host
             ? 4 << 20
             : 8 * static_cast<int64_t>(std::bit_ceil(features.device.max_scratch_bytes));
}

/// Reordering the columns costs a kernel and a pass over x. It gains only if x is large.
bool gains_from_reordering(const Features& features) {
  return features.columns * element_size(features) >= large_x_bytes(features) &&
         features.columns <= features.entries / 4 &&
         features.popular_entries.value_or(features.entries) >= features.entries / 2;
}

/// Each column panel costs a pass over y, and gains only if it reads its range of x many times.
int count_panels(const Features& features) {
  if (features.device.host || panel_columns(features) == 0 || features.entries < features.columns ||
      features.scattered_entries.value_or(features.entries) < features.entries / 2) {
    return 1;
  }
  const int64_t needed = divide_up(features.columns, panel_columns(features));
  return needed > 1 && needed <= mean_row(features) / 2 ? static_cast<int>(needed) : 1;
}

/// Larger sorting windows need less padding. Smaller ones keep the accesses to x and y local.
int64_t window_for(const Features& features, bool reordered) {
  if (!is_uneven(features))
    return (features.device.host ? 32 : 16) * int64_t{slice_lanes(features.device)};
  // Threads that share a window write to the same cache lines.
  if (features.device.host)
    return std::clamp<int64_t>(features.rows / features.device.concurrency, 128, 2048);
  return reordered || features.rows <= features.device.concurrency
             ? features.rows
             : 128 * int64_t{slice_lanes(features.device)};
}

}  // namespace

int slice_lanes(const facet::detail::DeviceLimits& device) {
  return device.host ? host_lanes : std::min(device.lanes, most_lanes);
}

bool allows_high_occupancy(const facet::detail::DeviceLimits& device) {
  return device.concurrency >= 6 * 256 * device.compute_units;
}

bool fits_slices(int64_t rows, int64_t columns) {
  return holds(ElementType::i32, std::max(rows, columns));
}

int64_t panel_columns(const Features& features) {
  // A little under half: 24 of the 50 MiB of an H100.
  return static_cast<int64_t>(features.device.cache_bytes) * 12 / 25 / element_size(features);
}

int64_t popular_uses(const Features& features) {
  return 4 * divide_up(features.entries, std::max<int64_t>(features.columns, 1));
}

Balancing choose_balancing(const Features& features) {
  constexpr int most_steps = 128;
  const bool reordered = gains_from_reordering(features);
  Balancing choices{.lanes = slice_lanes(features.device),
                    .usual_segment = most_steps,
                    .longest_segment = most_steps,
                    .window = window_for(features, reordered),
                    .panels = reordered ? 1 : count_panels(features),
                    .reorder_columns = reordered};
  if (features.device.host) {
    // More shares even out the threads' cache misses, but each share takes time to hand out.
    choices.shares_per_thread =
        static_cast<int>(std::clamp<int64_t>(entries_per_thread(features) >> 15, 1, 16));
    return choices;
  }
  // Short segments even out the lanes' work, but adding up a row's slices costs more than a few
  // steps, so a row with all lanes may have longer ones.
  choices.usual_segment = static_cast<int>(std::bit_floor(
      static_cast<unsigned>(std::clamp<int64_t>(entries_per_thread(features), 16, most_steps))));
  choices.longest_segment =
      std::min(choices.usual_segment * (leaves_gpu_idle(features) ? 1 : 2), most_steps);
  choices.high_occupancy =
      reordered && choices.usual_segment == most_steps && allows_high_occupancy(features.device);
  return choices;
}

Choice choose_form(const Features& features) {
  if (features.entries < fewest_entries) {
    return {Form::csr, message(features.entries, " entries are too few to gain from another form")};
  }
  if (suits_packed(features)) {
    return {Form::packed,
            message(std::lround(100 * density(features)), "% of the elements are entries")};
  }
  if (!fits_slices(features.rows, features.columns)) {
    return {Form::csr, "the other forms take fewer than 2^31 rows and columns"};
  }
  if (suits_short_offsets(features)) {
    return {Form::short_offsets, "neighbouring rows have like lengths and nearby columns"};
  }
  if (suits_balanced(features)) {
    return {Form::balanced, message("the longest row has ", features.longest_row,
                                    " entries, and the mean is about ", mean_row(features))};
  }
  return {Form::csr, message("it reads the matrix once for ", features.vectors, " vectors")};
}

}  // namespace facet::sparse::detail
