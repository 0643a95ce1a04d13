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
int64_t fair_share(const Survey& survey) { return survey.entries / survey.device.concurrency; }

/// Whether the work is too little to keep a GPU busy, so that what counts is the longest chain of
/// loads and the number of kernels.
bool leaves_gpu_idle(const Survey& survey) { return !survey.device.host && fair_share(survey) < 4; }

int64_t mean_row(const Survey& survey) {
  return divide_up(survey.entries, std::max<int64_t>(survey.rows, 1));
}

bool is_uneven(const Survey& survey) {
  return survey.longest_row >= std::max<int64_t>(16 * mean_row(survey), 256);
}

int64_t element_size(const Survey& survey) {
  return static_cast<int64_t>(size_of(vector_type(survey.values)));
}

/// Entries per element of the whole blocks, which is what packed pays for.
double density(const Survey& survey) {
  const auto padded = [](int64_t length) {
    return static_cast<double>(PackedLayout::blocks(length)) * PackedLayout::side;
  };
  return static_cast<double>(survey.entries) / (padded(survey.rows) * padded(survey.columns));
}

/// The packed kernels take a time per element, and the others a time per entry.
bool suits_packed(const Survey& survey) {
  if (survey.packed_lanes == 1 || survey.vectors > 1 || leaves_gpu_idle(survey)) return false;
  // A GPU needs many blocks to reach its pace.
  if (!survey.device.host) return density(survey) >= (fair_share(survey) >= 60 ? 0.06 : 0.1);
  // A vector instruction pays if it takes more than 1.6 entries on average.
  return density(survey) >= std::max(1.6 / survey.packed_lanes, 0.25) &&
         PackedLayout::blocks(survey.rows) >= 2 * survey.device.concurrency - 1;
}

/// A row is one thread's work, which must not outlast the rest. Only a GPU reads it once for
/// several vectors.
bool suits_short_offsets(const Survey& survey) {
  if (survey.vectors > 1 ? survey.device.host : leaves_gpu_idle(survey)) return false;
  const bool parallel =
      survey.device.host
          ? survey.device.concurrency == 1 || 16 * survey.longest_row <= fair_share(survey)
          : survey.longest_row <= std::max<int64_t>(2 * fair_share(survey), 32);
  return parallel && survey.slots.value_or(0) <= survey.entries + survey.entries / 5;
}

/// It goes through the matrix once for each vector. With several, a GPU still gains where CSR would
/// leave lanes idle.
bool suits_balanced(const Survey& survey) {
  if (survey.vectors == 1) return true;
  return !survey.device.host &&
         (is_uneven(survey) || (mean_row(survey) <= 32 && fair_share(survey) >= 8));
}

/// The size of an x that is far too large for the nearer caches. A GPU's compute unit has about as
/// much cache as scratch memory.
int64_t large_x_bytes(const Survey& survey) {
  return survey.device.host
             ? 4 << 20
             : 8 * static_cast<int64_t>(std::bit_ceil(survey.device.max_scratch_bytes));
}

/// It costs a kernel and a pass over x, and gains only if x is too large for the nearer caches.
bool gains_from_reordering(const Survey& survey) {
  return survey.columns * element_size(survey) >= large_x_bytes(survey) &&
         survey.columns <= survey.entries / 4 &&
         survey.popular_entries.value_or(survey.entries) >= survey.entries / 2;
}

/// Each panel costs a pass over y, and gains only if it uses its part of x again and again.
int count_panels(const Survey& survey) {
  if (survey.device.host || panel_columns(survey) == 0 || survey.entries < survey.columns ||
      survey.scattered_entries.value_or(survey.entries) < survey.entries / 2) {
    return 1;
  }
  const int64_t needed = divide_up(survey.columns, panel_columns(survey));
  return needed > 1 && needed <= mean_row(survey) / 2 ? static_cast<int>(needed) : 1;
}

/// Larger windows leave fewer lanes idle. Smaller ones keep neighbours together, in x and in y.
int64_t window_for(const Survey& survey, bool reordered) {
  if (!is_uneven(survey))
    return (survey.device.host ? 32 : 16) * int64_t{slice_lanes(survey.device)};
  // Threads that share a window write to the same cache lines.
  if (survey.device.host)
    return std::clamp<int64_t>(survey.rows / survey.device.concurrency, 128, 2048);
  return reordered || survey.rows <= survey.device.concurrency
             ? survey.rows
             : 128 * int64_t{slice_lanes(survey.device)};
}

}  // namespace

int slice_lanes(const facet::detail::DeviceLimits& device) {
  return device.host ? host_lanes : std::min(device.lanes, most_lanes);
}

bool allows_more_threads(const facet::detail::DeviceLimits& device) {
  return device.concurrency >= 6 * 256 * device.compute_units;
}

bool fits_slices(int64_t rows, int64_t columns) {
  return holds(ElementType::i32, std::max(rows, columns));
}

int64_t panel_columns(const Survey& survey) {
  // A little under half: 24 of the 50 MiB of an H100.
  return static_cast<int64_t>(survey.device.cache_bytes) * 12 / 25 / element_size(survey);
}

int64_t popular_uses(const Survey& survey) {
  return 4 * divide_up(survey.entries, std::max<int64_t>(survey.columns, 1));
}

Balancing choose_balancing(const Survey& survey) {
  constexpr int most_steps = 128;
  const bool reordered = gains_from_reordering(survey);
  Balancing choices{.lanes = slice_lanes(survey.device),
                    .usual_piece = most_steps,
                    .longest_piece = most_steps,
                    .window = window_for(survey, reordered),
                    .panels = reordered ? 1 : count_panels(survey),
                    .reorder_columns = reordered};
  if (survey.device.host) {
    // Slices differ in how often they miss the cache, but handing out parts takes time too.
    choices.parts_per_thread =
        static_cast<int>(std::clamp<int64_t>(fair_share(survey) >> 15, 1, 16));
    return choices;
  }
  // No piece should outlast the rest, but adding up a row's slices costs more than a few steps.
  choices.usual_piece = static_cast<int>(std::bit_floor(
      static_cast<unsigned>(std::clamp<int64_t>(fair_share(survey), 16, most_steps))));
  choices.longest_piece =
      std::min(choices.usual_piece * (leaves_gpu_idle(survey) ? 1 : 2), most_steps);
  choices.more_threads =
      reordered && choices.usual_piece == most_steps && allows_more_threads(survey.device);
  return choices;
}

Choice choose_form(const Survey& survey) {
  if (survey.entries < fewest_entries) {
    return {Form::csr, message(survey.entries, " entries are too few to gain from another form")};
  }
  if (suits_packed(survey)) {
    return {Form::packed,
            message(std::lround(100 * density(survey)), "% of the elements are entries")};
  }
  if (!fits_slices(survey.rows, survey.columns)) {
    return {Form::csr, "the other forms take fewer than 2^31 rows and columns"};
  }
  if (suits_short_offsets(survey)) {
    return {Form::short_offsets, "neighbouring rows have like lengths and nearby columns"};
  }
  if (suits_balanced(survey)) {
    return {Form::balanced, message("the longest row has ", survey.longest_row,
                                    " entries, and the mean is about ", mean_row(survey))};
  }
  return {Form::csr, message("it reads the matrix once for ", survey.vectors, " vectors")};
}

}  // namespace facet::sparse::detail
