#include <facet/histogram.hpp>
#include <facet/mpi.hpp>
#ifdef WITH_RUNTIME
#include <facet/ops.hpp>
#endif

#include <gmock/gmock.h>
#include <support/spaces.hpp>
#include <support/traps.hpp>

#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include "../faults/heap.hpp"

namespace facet::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

template <class Exec>
class Reduce : public testing::Test {
 protected:
  template <class Sum>
  using Kept = Histogram<Sum, 1, typename Exec::memory_space>;

  Reduce() {
    MPI_Comm_rank(world, &rank);
    MPI_Comm_size(world, &size);
  }

  template <class T>
  auto view(const std::vector<T>& values) const {
    const Kokkos::View<T*, typename Exec::memory_space> copy("values", values.size());
    Kokkos::deep_copy(copy,
                      Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
    return copy;
  }

  template <class Sum>
  Kept<Sum> empty(const HistogramOptions& options = {}) const {
    return {exec, "kept", {Axis::uniform(3, 0, 3)}, options};
  }

  /// Rank r adds r to the first bin and 1 to the last, with one sample dropped and two NaN.
  template <class Sum>
  void step(const Kept<Sum>& histogram) const {
    histogram.fill(exec, view<double>({0, 2, 9, not_a_number, not_a_number}),
                   view<int>({rank, 1, 1, 1, 1}));
    exec.fence();
  }

  /// It holds so many steps, of all ranks or of this one.
  template <class Sum>
  void expect_steps(const Kept<Sum>& histogram, int steps, bool of_all) const {
    const std::int64_t count = steps * (of_all ? size : 1);
    const std::int64_t first = steps * (of_all ? size * (size - 1) / 2 : rank);
    EXPECT_THAT(sums(histogram), ElementsAre(first, 0, count));
    EXPECT_EQ(histogram.tallies(exec), (Tallies{count, 2 * count}));
  }

  template <class Sum>
  std::vector<double> sums(const Kept<Sum>& histogram, int k = 0) const {
    const auto on_host = Kokkos::create_mirror_view_and_copy(
        Kokkos::HostSpace(), histogram.template values_as<double>(exec, k));
    return {on_host.data(), on_host.data() + on_host.size()};
  }

  template <class Sum>
  void check_each_form() const {
    for (const int form : {0, 1, 2, 3}) {
      const int root = size - 1;
      const auto run = [&](const mpi::Parts& parts) {
        if (form == 0) mpi::allreduce(exec, world, parts);
        if (form == 1) mpi::iallreduce(exec, world, parts).wait();
        if (form == 2) mpi::reduce(exec, world, root, parts);
        if (form == 3) mpi::ireduce(exec, world, root, parts).wait();
      };
      const bool receives = form < 2 || rank == root;
      const auto local = empty<Sum>();
      const auto total = local.empty_like(exec);
      for (int steps = 1; steps <= 3; ++steps) {
        step(local);
        run({{local, total}});
        expect_steps(local, steps, false);
        expect_steps(total, receives ? steps : 0, true);
      }
      for (int steps = 1; steps <= 3; ++steps) {
        local.reset(exec);
        step(local);
        run(local);
        EXPECT_THROW(run(local), mpi::AlreadyReducedError);
        EXPECT_THROW(run({{local, total}}), mpi::AlreadyReducedError);
        expect_steps(local, 1, receives);
      }
    }
  }

  Exec exec;
  MPI_Comm world = MPI_COMM_WORLD;
  int rank = 0;
  int size = 0;
};

TYPED_TEST_SUITE(Reduce, Spaces, SpaceNames);

TYPED_TEST(Reduce, EachFormOverThreeSteps) {
  this->template check_each_form<std::int64_t>();
  this->template check_each_form<double>();
  this->template check_each_form<Reproducible>();
}

TYPED_TEST(Reduce, SeveralGoTogetherAndIntegersKeepAllTheirBits) {
  const auto& exec = this->exec;
  const auto counts = this->template empty<std::int64_t>();
  const auto real = this->template empty<double>({.squares = true});
  const auto real_total = real.empty_like(exec);
  const auto exact = this->template empty<Reproducible>();
  const auto complex = this->template empty<Kokkos::complex<double>>();
  constexpr std::int64_t large = (std::int64_t{1} << 60) + 0xffffffff;
  const auto places = this->template view<int>({0, 1, -1});
  const auto weights = this->template view<std::int64_t>({large, -large, 1});
  counts.fill(exec, places, weights);
  this->step(real);
  this->step(exact);
  this->step(complex);
  mpi::allreduce(exec, this->world, {{real, real_total}, counts, exact, complex});
  const int size = this->size;
  this->expect_steps(real_total, 1, true);
  this->expect_steps(exact, 1, true);
  EXPECT_EQ(real_total.to_host(exec).squares()(0), (size - 1) * size * (2 * size - 1) / 6);
  EXPECT_EQ(complex.to_host(exec).values()(2), Kokkos::complex<double>(size, 0));
  EXPECT_EQ(counts.to_host(exec).values()(0), large * size);
  EXPECT_EQ(counts.to_host(exec).values()(1), -large * size);
  EXPECT_EQ(counts.tallies(exec).dropped, size);
}

TYPED_TEST(Reduce, ReproducibleSumsHaveTheBitsOfOneRank) {
  std::mt19937 engine(3);
  std::vector<double> samples[2];
  std::vector<double> weights[2];
  for (int i = 0; i < 20'000; ++i) {
    const auto sample = static_cast<double>(engine() % 3);
    const int spread = sample == 0 ? 1900 : 70;
    double weight = std::ldexp(static_cast<double>(engine()) - 0x1p31,
                               static_cast<int>(engine() % spread) - spread / 2);
    if (i == 77) weight = std::numeric_limits<double>::infinity();
    // Where there are three ranks or more, the last has no samples.
    const bool is_own = i % (this->size > 2 ? this->size - 1 : this->size) == this->rank;
    for (int which = 0; which < (is_own ? 2 : 1); ++which) {
      samples[which].push_back(i == 77 ? 2 : sample);
      weights[which].push_back(weight);
    }
  }
  const auto whole = this->template empty<Reproducible>({.weights = 2});
  const auto shared = whole.empty_like(this->exec);
  for (const int which : {0, 1}) {
    (which == 0 ? whole : shared)
        .fill(this->exec, this->view(samples[which]), ones, this->view(weights[which]));
  }
  mpi::allreduce(this->exec, this->world, shared);
  EXPECT_EQ(this->sums(shared, 0), this->sums(whole, 0));
  EXPECT_EQ(this->sums(shared, 1), this->sums(whole, 1));
}

TYPED_TEST(Reduce, FillsGoOnWhileRequestsAreUnderWay) {
  const auto local = this->template empty<double>();
  const auto first = local.empty_like(this->exec);
  const auto second = local.empty_like(this->exec);
  this->step(local);
  mpi::Request early = mpi::iallreduce(this->exec, this->world, local, first);
  this->step(local);
  mpi::Request late = mpi::iallreduce(this->exec, this->world, local, second);
  late.wait();
  while (!early.test()) continue;
  this->expect_steps(first, 1, true);
  this->expect_steps(second, 2, true);
  {
    const mpi::Request in_place = mpi::iallreduce(this->exec, this->world, local);
    local.reset(this->exec);
    this->step(local);
  }
  EXPECT_THROW(mpi::allreduce(this->exec, this->world, local), mpi::AlreadyReducedError);
  EXPECT_EQ(this->sums(local)[2], 2 * this->size + 1);
}

TYPED_TEST(Reduce, AFaultOnOneRankIsRaisedOnAllAndChangesNothing) {
  using Counts = typename TestFixture::template Kept<std::int64_t>;
  const auto& exec = this->exec;
  const bool is_last = this->rank == this->size - 1;
  const std::string last = "on rank " + std::to_string(this->size - 1);
  const auto local = this->template empty<std::int64_t>();
  const Counts other(exec, "other", {Axis::uniform(4, 0, 3)});
  this->step(local);
  const auto unlike = [&] {
    mpi::allreduce(exec, this->world, local, is_last ? other : local.empty_like(exec));
  };
  EXPECT_THAT(unlike, ThrowsMessage<AxisError>(HasSubstr(last)));
  EXPECT_THROW(mpi::allreduce(exec, this->world, local, local), OverlapError);
  EXPECT_THROW(mpi::reduce(exec, this->world, is_last ? -1 : 0, local), ValueError);
  const auto users = [&] {
    mpi::collectively(this->world, [&] {
      if (is_last) throw std::runtime_error("no deck");
    });
  };
  EXPECT_THAT(users, ThrowsMessage<Error>(HasSubstr(last + ": no deck")));

  if (this->size > 1) {
    const auto differing = [&] { mpi::allreduce(exec, this->world, is_last ? other : local); };
    EXPECT_THAT(differing, ThrowsMessage<mpi::MismatchError>(
                               testing::ContainsRegex(last + ".*4 uniform.*rank 0.*3 uniform")));
    const Counts near(
        exec, "kept",
        {Axis::from_edges({0.0, 1.0, is_last ? std::nextafter(2.0, 3.0) : 2.0, 3.0})});
    EXPECT_THROW(mpi::iallreduce(exec, this->world, near).wait(), mpi::MismatchError);
    EXPECT_THROW(mpi::reduce(exec, this->world, this->rank, local), mpi::MismatchError);
    EXPECT_THROW(mpi::allreduce(exec, this->world, is_last ? mpi::Parts{local, other} : local),
                 mpi::MismatchError);
  }
  this->expect_steps(local, 1, false);
  mpi::allreduce(exec, this->world, local);
  this->expect_steps(local, 1, true);
}

TEST(Starved, ARankWithNoRoomForTheMessageStopsAll) {
  const Kokkos::DefaultHostExecutionSpace host;
  const Kokkos::View<double*, Kokkos::HostSpace> x("x", 1);
  const Histogram<Reproducible, 1, Kokkos::HostSpace> exact(host, "exact",
                                                            {Axis::uniform(100'000, 0, 1)});
  exact.fill(host, x);
  const auto plain = exact.rounded(host);
  if (mpi::process_of(MPI_COMM_WORLD).task == 0) heap.cap = 100'000;
  EXPECT_THROW(mpi::iallreduce(host, MPI_COMM_WORLD, plain).wait(), OutOfMemoryError);
  EXPECT_THROW(mpi::allreduce(host, MPI_COMM_WORLD, exact), OutOfMemoryError);
  heap.cap = std::numeric_limits<std::size_t>::max();

  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  mpi::allreduce(host, MPI_COMM_WORLD, {plain, exact});
  EXPECT_EQ(plain.values()(0), ranks);
  EXPECT_EQ(exact.values_as<double>(host)(0), ranks);
}

TYPED_TEST(Reduce, TheRangeIsThatOfAllRanks) {
  const auto& exec = this->exec;
  const auto axis_of = [&](const auto& values, const Bins& bins) {
    return mpi::choose_axis(exec, this->world, this->view(values), bins);
  };
  const bool is_last = this->rank == this->size - 1;
  using Reals = std::vector<double>;
  EXPECT_EQ(axis_of(Reals{-1.0 * this->rank, not_a_number, 2}, 4),
            Axis::uniform(4, 1 - this->size, 2));
  EXPECT_EQ(axis_of(is_last ? Reals{5, 5} : Reals{}, 4), Axis::uniform(4, 4.5, 5.5));
  EXPECT_EQ(axis_of(Reals{}, 2), Axis::uniform(2, 0, 1));
  const std::vector<std::int64_t> wide{0, (std::int64_t{1} << 60) + 1};
  EXPECT_EQ(axis_of(is_last ? wide : std::vector<std::int64_t>{7}, 3),
            choose_axis(exec, this->view(wide), 3));
  EXPECT_THROW(axis_of(Reals{is_last ? HUGE_VAL : 0}, 4), AxisError);
  EXPECT_THROW(axis_of(Reals{0}, BinRule::fd), AxisError);
  if (this->size > 1) {
    EXPECT_THROW(axis_of(Reals{0}, is_last ? 4 : 5), mpi::MismatchError);
  }
}

#ifdef __GLIBC__
TYPED_TEST(Reduce, NothingTraps) {
  const auto& exec = this->exec;
  const auto places = this->template view<int>({0, 1, 2});
  const auto weights =
      this->template view<double>({1e308, this->rank == 0 ? HUGE_VAL : -HUGE_VAL, not_a_number});
  const auto real = this->template empty<double>();
  const auto exact = this->template empty<Reproducible>();
  real.fill(exec, places, weights);
  exact.fill(exec, places, weights);
  const auto blocking = real.empty_like(exec);
  const auto tested = real.empty_like(exec);
  const typename TestFixture::template Kept<double> endless(
      exec, "endless", {Axis::from_edges({-HUGE_VAL, 0.0, HUGE_VAL})});
  const auto wide = this->template view<double>({-1.7e308, not_a_number, 1.7e308});
  {
    const Traps traps;
    mpi::allreduce(exec, this->world, real, blocking);
    mpi::Request request = mpi::iallreduce(exec, this->world, real, tested);
    mpi::collectively(this->world, [] {});
    while (!request.test()) continue;
    mpi::ireduce(exec, this->world, 0, {real, exact, endless}).wait();
    EXPECT_EQ(mpi::choose_axis(exec, this->world, wide, 2).upper(), 1.7e308);
    EXPECT_THROW((void)mpi::choose_axis(exec, this->world, weights, 2), AxisError);
  }
#endif
  if (this->size == 1) return;
  for (const auto& total : {blocking, tested}) {
    EXPECT_THAT(this->sums(total), ElementsAre(HUGE_VAL, testing::IsNan(), testing::IsNan()));
  }
}

#ifdef WITH_RUNTIME
TYPED_TEST(Reduce, TakesRunTimeTypedHistograms) {
  Context context({.process = mpi::process_of(this->world, "sim")});
  EXPECT_THAT(context.devices()[0].name,
              HasSubstr("/job:sim/replica:0/task:" + std::to_string(this->rank)));
  const AnyHistogram kept(this->exec, "kept", {Axis::uniform(2, 0, 2)}, ElementType::i64);
  context.call("fill", {Array::from_values(this->exec, std::vector{1, 1, 0})}, {.outputs = {kept}});
  mpi::allreduce(this->exec, this->world, kept);
  EXPECT_THAT(kept.values().to_vector<std::int64_t>(), ElementsAre(this->size, 2 * this->size));
  kept.reset();
  mpi::allreduce(this->exec, this->world, kept);
  EXPECT_THAT(kept.values().to_vector<std::int64_t>(), ElementsAre(0, 0));
}
#endif

}  // namespace
}  // namespace facet::test
