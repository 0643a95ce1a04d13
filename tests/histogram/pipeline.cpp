#include "histogram/fill/host/driver.hpp"
#include "histogram/fill/team/column_source.hpp"
#include "histogram/reference.hpp"

// The parts of the pipeline by themselves: a lambda's GPU code on the host, one source that feeds
// two histograms, and an accumulator that the library does not have.

namespace facet::test {
namespace pipeline {

using Host = Kokkos::DefaultHostExecutionSpace;
using Best = Kokkos::DefaultExecutionSpace;
constexpr std::int64_t size = 10'007;

/// The limits under which `Exec` runs a GPU's kernels.
template <class Exec>
detail::DeviceLimits team_limits(const Exec& exec) {
  return detail::runs_on_host<Exec> ? gpu_on_host() : detail::limits_of(exec);
}

/// Item i adds its sample i % 3 times, so it fills a place in a batch, leaves it empty, or finds it
/// taken.
struct AddSome {
  const double *x, *weights;

  template <class Sink>
  KOKKOS_FUNCTION void operator()(std::int64_t i, Sink& sink) const {
    for (int copy = 0; copy < i % 3; ++copy)
      sink.add({static_cast<float>(x[i]), x[size - 1 - i]}, weights[i]);
  }
};

/// Has the weights of two channels for even items, and for odd ones none.
struct AddTwoOrNone {
  const double *x, *weights;

  template <class Sink>
  KOKKOS_FUNCTION void operator()(std::int64_t i, Sink& sink) const {
    const Point<2> point{static_cast<float>(x[i]), x[size - 1 - i]};
    i % 2 == 0 ? sink.add(point, weights[i], 3) : sink.add(point);
  }
};

template <class Sum, class Body>
void fill_as_on_gpu(const HistogramOn<Host, Sum, 2>& histogram, const Body& body) {
  detail::LambdaSource<Sink<Sum, 2, true>, 1, Body>::fill_in_teams(
      Host(), gpu_on_host(), histogram.impl_state(), size, {{0}, {size}}, body);
  Host().fence();
}

/// Gives the same tiles of one column of samples and one of weights to each adder.
template <class... Accumulators>
struct SharedColumns {
  using Shape = detail::TileShape<detail::tile_size, 1, 1, false>;
  using Place = detail::TilePlace<detail::tile_size>;
  static constexpr int items_per_tile = detail::tile_size;

  detail::RawColumn keys, weights;

  template <class Team>
  KOKKOS_FUNCTION void feed(const Team& team, detail::Share share, char* /*scratch*/,
                            detail::TileAdder<Accumulators>&... adders) const {
    feed_runs(team, share, adders..., detail::Run<Accumulators>{}...);
  }

  template <class Team>
  KOKKOS_FUNCTION void feed_runs(const Team& team, detail::Share share,
                                 detail::TileAdder<Accumulators>&... adders,
                                 detail::Run<Accumulators>... runs) const {
    detail::for_each_tile<Place>(
        share, team.team_rank(), team.team_size(), [&](const Place& place) {
          const detail::ColumnTile<double, Shape, Place> tile{{}, place, &keys, 1, &weights, 1};
          (adders.add(tile, &runs), ...);
        });
    (adders.template flush<Shape>(&runs), ...);
  }
};

/// All that a new accumulator takes, but for its place in the list.
struct Maximum : detail::SingleWord<Maximum, std::int64_t, std::uint32_t> {
  using Weight = double;

  static constexpr detail::AccumulatorTraits traits{.additive = false};
  static constexpr Word identity = 0;

  static constexpr bool serves(ElementType /*type*/, bool /*reproducible*/) { return false; }
  KOKKOS_FUNCTION static Partial partial_of(double weight) { return static_cast<Partial>(weight); }

  template <class T>
  KOKKOS_FUNCTION static void combine(T& greatest, T value) {
    greatest = Kokkos::max(greatest, value);
  }
  KOKKOS_FUNCTION static void combine_atomically(Word* greatest, Word value) {
    Kokkos::atomic_max(greatest, value);
  }

  /// All weights of one cell are equal in the test, so the first may stay.
  KOKKOS_FUNCTION static void combine_in_scratch(detail::ScratchArray<ScratchWord> words,
                                                 std::uint32_t slot, Partial value) {
    words.exchange_if_zero(slot, value);
  }
};

}  // namespace pipeline

namespace {

using pipeline::Best;
using pipeline::Host;

TEST(Pipeline, ALambdaTakesTheWayOfAGpu) {
  using pipeline::size;
  const Doubles x = mixed_samples(size, 1);
  const Doubles w = exact_weights(size, 2);
  for (const auto& [bins, strategy] : {std::pair{3, Strategy::team_copies},
                                       {900, Strategy::team_cache},
                                       {900, Strategy::atomic}}) {
    SCOPED_TRACE(static_cast<int>(strategy));
    const std::vector axes{Axis::log(bins, 0.01, 1, {Outside::flow}), Axis::uniform(4, 0, 1)};
    const Reference expected(axes, {widen(std::vector<float>(x.begin(), x.end())),
                                    widen(Doubles(x.rbegin(), x.rend()))});
    const auto times = [](std::size_t i) { return static_cast<double>(i % 3); };

    const HistogramOn<Host, Reproducible, 2> exact(Host(), "batches", axes,
                                                   {.squares = true, .strategy = strategy});
    pipeline::fill_as_on_gpu(exact, pipeline::AddSome{x.data(), w.data()});
    const auto batches = exact.rounded(Host());
    EXPECT_EQ(read(batches.values_with_flow()),
              expected.sums<double>([&](std::size_t i) { return times(i) * w[i]; }));
    EXPECT_EQ(read(batches.squares_with_flow()),
              expected.sums<double>([&](std::size_t i) { return times(i) * w[i] * w[i]; }));

    const HistogramOn<Host, double, 2> two(Host(), "two", axes,
                                           {.weights = 2, .squares = true, .strategy = strategy});
    pipeline::fill_as_on_gpu(two, pipeline::AddTwoOrNone{x.data(), w.data()});
    EXPECT_EQ(read(two.values_with_flow(0)),
              expected.sums<double>([&](std::size_t i) { return i % 2 == 0 ? w[i] : 1; }));
    EXPECT_EQ(read(two.squares_with_flow(1)),
              expected.sums<double>([](std::size_t i) { return i % 2 == 0 ? 9 : 1; }));
    EXPECT_EQ(two.tallies(Host()), expected.tallies);
  }
}

/// Counts on one axis and sums on another, of the same samples.
template <class Exec>
struct TwoHistograms {
  explicit TwoHistograms(std::int64_t items)
      : x(mixed_samples(items, 3)), w(exact_weights(items, 4)) {}

  void check() const {
    const Reference counted({counts.axis()}, {widen(x)});
    const Reference summed({sums.axis()}, {widen(x)});
    EXPECT_EQ(read(counts.values()), counted.counts());
    EXPECT_EQ(counts.tallies(exec), counted.tallies);
    EXPECT_EQ(read(sums.values()), summed.sums<double>([&](std::size_t i) { return w[i]; }));
    EXPECT_EQ(sums.tallies(exec), summed.tallies);
  }

  Exec exec;
  Doubles x, w;
  decltype(on<Exec>(x)) keys = on<Exec>(x), weights = on<Exec>(w);
  std::array<detail::RawColumn, 2> columns{detail::raw_column(keys), detail::raw_column(weights)};
  HistogramOn<Exec, std::int64_t> counts{exec, "counts", {Axis::log(51, 0.1, 1)}};
  HistogramOn<Exec, double> sums{exec, "sums", {Axis::uniform(9000, 0, 1)}};
};

TEST(Pipeline, OneSourceFeedsTwoHistogramsInTeams) {
  const TwoHistograms<Best> two(100'003);
  detail::DeviceLimits half = pipeline::team_limits(two.exec);
  half.scratch_bytes = half.max_scratch_bytes = half.scratch_bytes / 2 - 8;
  const auto counts = plan_fill(half, two.counts.impl_state(), std::span(two.columns).first(1));
  const auto sums = plan_fill(half, two.sums.impl_state(), two.columns);
  const detail::TeamTarget<detail::Count, 1> first(*counts.state, counts.policy);
  const detail::TeamTarget<detail::RealSum, 1> second(*sums.state, sums.policy);
  launch_fill(
      two.exec,
      {sums.policy.workers, sums.policy.team_size, first.scratch_bytes() + second.scratch_bytes()},
      sums.problem.items,
      pipeline::SharedColumns<detail::Count, detail::RealSum>{two.columns[0], two.columns[1]},
      first, second);
  two.check();
}

TEST(Pipeline, OneSourceFeedsTwoHistogramsOnTheHost) {
  const TwoHistograms<Host> two(100'003);
  const detail::DeviceLimits host = detail::limits_of(two.exec);
  const auto unweighted = std::span(two.columns).first(1);
  std::array jobs{plan_fill(host, two.counts.impl_state(), unweighted),
                  plan_fill(host, two.sums.impl_state(), two.columns)};
  fill_on_host(
      two.exec, jobs, [&](std::span<detail::BlockAdder* const> adders, detail::Share share) {
        for (std::int64_t begin = share.begin; begin < share.end; begin += detail::block_size) {
          const detail::Share block{begin, std::min(begin + detail::block_size, share.end)};
          adders[0]->add(arrange(*jobs[0].state, unweighted, nullptr), block);
          adders[1]->add(arrange(*jobs[1].state, two.columns, nullptr), block);
        }
      });
  two.check();
}

TEST(Pipeline, TheKernelTakesAnAccumulatorThatItHasNeverSeen) {
  const Best exec;
  Doubles x(5000);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = static_cast<double>(i * i % 7);
  const auto values = on<Best>(x);
  const std::array columns{detail::raw_column(values), detail::raw_column(values)};
  const HistogramOn<Best, std::int64_t> greatest(exec, "greatest", {Axis::uniform(7, 0, 7)});
  const auto job =
      plan_fill(pipeline::team_limits(exec), greatest.impl_state(), std::span(columns).first(1));
  launch_fill(exec, job.policy.team_shape(), job.problem.items,
              pipeline::SharedColumns<pipeline::Maximum>{columns[0], columns[1]},
              detail::TeamTarget<pipeline::Maximum, 1>(*job.state, job.policy));
  EXPECT_EQ(read(greatest.values()), (Counts{0, 1, 2, 0, 4, 0, 0}));
}

}  // namespace
}  // namespace facet::test
