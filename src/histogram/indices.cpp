#include <facet/histogram/indices.hpp>

#include <facet/core/message.hpp>
#include <facet/exec/teams.hpp>

#include "exec/loops.hpp"
#include "histogram/axis/axis_data.hpp"
#include "histogram/axis/range.hpp"
#include "histogram/binning/summary.hpp"
#include "histogram/fill/fill.hpp"
#include "histogram/fill/host/locate.hpp"
#include "histogram/fill/team/column_tile.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace facet::detail {
namespace {

/// Turns an index on an axis with flow bins into the number that `digitize` returns.
struct Renumbering {
  std::int64_t offset, sign;
  std::uint32_t last;  ///< The index of the overflow bin.
  std::int64_t for_nan;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t operator()(std::uint32_t index) const {
    const std::int64_t counted = index;
    return index > last ? for_nan : offset + (sign < 0 ? -counted : counted);
  }
};

struct Digitize {
  Lookup lookup;
  Tables tables;
  std::uint32_t cached_buckets;  ///< Scratch memory holds all the buckets, or none.
  RawColumn samples;
  Renumbering renumber;
  std::int64_t* indices;

  template <class Exec>
  void launch(const Exec& exec, std::size_t bucket_bytes) {
    const DeviceLimits device = limits_of(exec);
    const int team_size = device.team_size();
    const std::int64_t steps = samples.size / (std::int64_t{team_size} * tile_size) + 1;
    const auto teams = static_cast<int>(
        std::min<std::int64_t>(steps, std::max(device.concurrency / team_size, 1)));
    const bool cached =
        bucket_bytes <= std::min<std::size_t>(device.scratch_bytes, 4 * samples.size / teams);
    cached_buckets = cached ? bucket_bytes / 4 : 0;
    launch_teams(exec, "facet::digitize", {teams, team_size, cached ? bucket_bytes : 0}, *this);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, char* scratch) const {
    const int thread = team.team_rank();
    auto* buckets = reinterpret_cast<std::uint32_t*>(scratch);
    for (std::uint32_t i = thread; i < cached_buckets; i += team.team_size())
      buckets[i] = tables.buckets[i];
    team.team_barrier();
    const Tables near{cached_buckets == 0 ? tables.buckets : buckets, tables.edges};
    const Share share = share_of(samples.size, std::int64_t{team.team_size()} * tile_size,
                                 team.league_rank(), team.league_size());
    // A thread takes samples in pairs, so that it stores 16 bytes next to its neighbour's.
    using Pairs = TilePlace<tile_size, 2>;
    using Tile = ColumnTile<AnyType, TileShape<tile_size, 1, 1, false>, Pairs>;
    for_each_tile<Pairs>(share, thread, team.team_size(), [&](const Pairs& tile) {
      std::uint32_t found[tile_size];
      locate_along(Tile{{}, tile, &samples, 1}, 0, lookup, near, found);
      struct alignas(16) Two {
        std::int64_t first, second;
      };
      const bool wide =
          tile.whole() && reinterpret_cast<std::uintptr_t>(indices) % sizeof(Two) == 0;
      FACET_UNROLL
      for (int i = 0; i < tile_size; i += 2) {
        const Two two{renumber(found[i]), renumber(found[i + 1])};
        if (wide) {
          *reinterpret_cast<Two*>(indices + tile.first + tile.offset(i)) = two;
        } else {
          indices[tile.item(i)] = two.first;  // Past the end, these repeat the last sample's.
          indices[tile.item(i + 1)] = two.second;
        }
      }
    });
  }
};

void digitize_on_host(const Instance& exec, const Locator& locator, const RawColumn& samples,
                      Renumbering renumber, std::int64_t* indices) {
  prefer_huge_pages(exec, indices, samples.size * sizeof *indices);
  const int workers = workers_for(exec, samples.size);
  for_each_worker(exec, "facet::digitize", workers, [&](int worker) {
    const Share share = share_of(samples.size, block_size, worker, workers);
    for (std::int64_t begin = share.begin; begin < share.end; begin += block_size) {
      const auto count = static_cast<int>(std::min<std::int64_t>(block_size, share.end - begin));
      alignas(64) std::uint32_t found[block_size];
      locate_block(locator, &samples, /*are_keys=*/false, begin, count, found);
      convert_all(found, 1, count, indices + begin,
                  [renumber](std::uint32_t index) { return renumber(index); });
    }
  });
}

/// Makes the edges rise, and returns whether they fell.
bool make_rising(std::vector<Exact>& edges) {
  const bool falling = edges.size() > 1 && edges.back() < edges.front();
  for (std::size_t i = 0; i < edges.size(); ++i) {
    if (std::isnan(edges[i].major))
      throw AxisError(message("edge ", i, " is NaN; edges must be numbers"));
    if (i > 0 && (falling ? edges[i - 1] < edges[i] : edges[i] < edges[i - 1])) {
      throw AxisError(
          message("the edges turn around at edge ", i, ", ",
                  number_text(edges[i], edges[i].minor != 0 ? ElementType::i64 : ElementType::f64),
                  "; they must only rise or only fall"));
    }
  }
  if (falling) std::ranges::reverse(edges);
  return falling;
}

/// Turns `edge < x` into `edge <= x`, by moving each edge to the next value that a sample can have.
void step_past(std::vector<Exact>& edges, const RawColumn& samples) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  while (!edges.empty() && edges.back().major == infinity) edges.pop_back();
  const bool integers = is_integer_column(samples);
  for (Exact& edge : edges) {
    if (integers && std::abs(edge.major) < 0x1p53) {
      edge = {std::floor(edge.major) + 1};
    } else if (integers || samples.type == SampleType::long_double) {
      edge.minor = std::nextafter(edge.minor, infinity);
    } else {
      edge = {std::nextafter(edge.major, infinity)};
    }
  }
}

}  // namespace

std::int64_t bincount_length(const Instance& exec, const RawColumn& values, std::int64_t minimum,
                             std::optional<std::int64_t> output_length) {
  if (minimum < 0)
    throw ValueError(message("the minimum length is ", minimum, "; it must not be negative"));
  const auto refuse = [](const auto&... what) {
    throw LimitError(message("bincount: ", what..., " needs more than the limit of ", limits::cells,
                             " elements"));
  };
  const std::int64_t least = std::max(minimum, output_length.value_or(0));
  if (least > limits::cells) refuse("the minimum length ", least);
  const Extremes data = find_extremes(exec, values);
  if (!data.empty() && data.least.major < 0) {
    throw ValueError(message("bincount takes no negative values, but the least is ",
                             number_text(data.least, ElementType::i64)));
  }
  if (!data.empty() && data.greatest.major >= static_cast<double>(limits::cells))
    refuse("the value ", number_text(data.greatest, ElementType::u64));
  const std::int64_t length =
      data.empty() ? least : std::max(least, static_cast<std::int64_t>(data.greatest.major) + 1);
  if (length <= output_length.value_or(length)) return length;
  throw ShapeError(message("the output has ", *output_length, " elements, but the value ",
                           length - 1, " needs ", length));
}

Axis bincount_axis(std::int64_t length) {
  const std::int64_t bins = std::max<std::int64_t>(length, 1);
  return Axis::uniform(bins, 0, static_cast<double>(bins));
}

void check_digitize_output(const RawColumn& indices, const RawColumn& samples) {
  if (indices.size != samples.size || (indices.size > 1 && indices.stride != 1)) {
    throw ShapeError(message("the output has ", indices.size, " elements with a stride of ",
                             indices.stride, ", but must be contiguous and have ", samples.size));
  }
  if (overlaps(samples, indices.data, indices.size * sizeof(std::int64_t))) {
    throw OverlapError("the output shares memory with the samples; give it its own");
  }
}

void digitize(const Instance& exec, const RawColumn& samples, std::vector<Exact> edges, Side side,
              std::int64_t* indices) {
  check_readable(exec, samples);
  const std::int64_t count = std::ssize(edges);
  if (count > limits::cells - 2) {
    throw LimitError(message(count, " edges are more than the limit of ", limits::cells - 2));
  }
  const DefaultFloatMode mode;
  const bool falling = make_rising(edges);
  if (side == Side::right) step_past(edges, samples);
  // An axis needs an edge, so one is added that no sample is below. `Renumbering` discounts it.
  edges.insert(edges.begin(), {-std::numeric_limits<double>::infinity()});

  const auto axis = explicit_edges(edges, ElementType::f64);
  Locator locator;
  append_lookup(locator, *axis, {.outside = Outside::flow, .include_upper = false});
  const Renumbering renumber{falling ? count + 1 : -1, falling ? -1 : 1,
                             static_cast<std::uint32_t>(edges.size()), falling ? 0 : count};
  std::visit(
      [&]<class Exec>(const Exec& space) {
        const auto tables = allocate<Kokkos::View<std::int64_t*, typename Exec::memory_space>>(
            space, "tables", table_words(locator));
        upload_tables(exec, locator, std::array{axis.get()}, tables.data());
        if constexpr (runs_on_host<Exec>) {
          digitize_on_host(exec, locator, samples, renumber, indices);
        } else {
          Digitize{locator.lookups.axis[0], locator.tables, 0, samples, renumber, indices}.launch(
              space, locator.bucket_bytes);
        }
        fence(exec);
      },
      exec);
}

}  // namespace facet::detail
