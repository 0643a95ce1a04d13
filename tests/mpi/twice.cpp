// No sample is counted twice, whatever has become of a total.

#include <facet/histogram.hpp>
#include <facet/mpi.hpp>
#ifdef WITH_RUNTIME
#include <facet/ops.hpp>
#endif
#ifdef WITH_IO
#include <facet/io/uhi.hpp>
#endif

#include <gmock/gmock.h>
#include <support/folder.hpp>
#include <support/spaces.hpp>

#include <array>
#include <random>
#include <set>
#include <sstream>
#include <string>

namespace facet::test {
namespace {

template <class Exec>
class CountedOnce : public testing::Test {
 protected:
  using Memory = typename Exec::memory_space;
  using Counts = Histogram<std::int64_t, 1, Memory>;

  CountedOnce() {
    MPI_Comm_rank(world, &rank);
    MPI_Comm_size(world, &size);
    MPI_Comm_split(world, rank / 2, rank, &row);
    MPI_Comm_split(world, rank % 2, rank, &column);
  }

  ~CountedOnce() override {
    MPI_Comm_free(&row);
    MPI_Comm_free(&column);
  }

  template <class Kept>
  void add_one(const Kept& histogram) const {
    const Kokkos::View<double*, Memory> zero("zero", 1);
    histogram.fill(exec, zero);
    exec.fence();
  }

  template <class Sum = std::int64_t>
  Histogram<Sum, 1, Memory> empty() const {
    return {exec, "h", {Axis::uniform(2, 0, 2)}};
  }

  /// One sample of this rank.
  template <class Sum = std::int64_t>
  Histogram<Sum, 1, Memory> local() const {
    const auto histogram = empty<Sum>();
    add_one(histogram);
    return histogram;
  }

  template <class Kept>
  Kept total_of(const Kept& histogram, MPI_Comm ranks = MPI_COMM_WORLD) const {
    const Kept total = histogram.empty_like(exec);
    mpi::allreduce(exec, ranks, histogram, total);
    return total;
  }

  template <class Kept>
  double count(const Kept& histogram) const {
    return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(),
                                               histogram.template values_as<double>(exec))(0);
  }

  /// Every form of reduction throws and changes nothing. One rank alone has nothing to count twice.
  template <class Kept>
  void expect_refused(const Kept& histogram) const {
    if (size == 1) return;
    const double before = count(histogram);
    EXPECT_THAT([&] { mpi::allreduce(exec, world, histogram); },
                testing::ThrowsMessage<mpi::AlreadyReducedError>(testing::HasSubstr("twice")));
    EXPECT_THROW(total_of(histogram), mpi::AlreadyReducedError);
    EXPECT_THROW(mpi::ireduce(exec, world, 0, {local(), histogram}).wait(),
                 mpi::AlreadyReducedError);
    EXPECT_EQ(count(histogram), before);
  }

  /// Rank 0 starts from `earlier`, and all fill on and reduce, directly and in stages.
  void expect_restart(const Counts& earlier) const {
    for (const bool in_stages : {false, true}) {
      const Counts running = empty();
      if (rank == 0) running.merge(exec, earlier);
      for (int step = 1; step <= 3; ++step) {
        add_one(running);
        const Counts total =
            in_stages ? total_of(total_of(running, row), column_of_leaders()) : total_of(running);
        if (rank == 0) {
          EXPECT_EQ(count(total), count(earlier) + step * size);
        }
      }
    }
  }

  [[nodiscard]] MPI_Comm column_of_leaders() const {
    return rank % 2 == 0 ? column : MPI_COMM_SELF;
  }

  Exec exec;
  MPI_Comm world = MPI_COMM_WORLD, row = MPI_COMM_NULL, column = MPI_COMM_NULL;
  int rank = 0;
  int size = 0;
};

TYPED_TEST_SUITE(CountedOnce, Spaces, SpaceNames);

TYPED_TEST(CountedOnce, WhateverIsMadeFromATotalIsRefused) {
  const auto& exec = this->exec;
  for (const int form : {0, 1, 2, 3, 4}) {
    auto sum = this->local();
    if (form == 0) mpi::allreduce(exec, this->world, sum);
    if (form == 1) mpi::iallreduce(exec, this->world, sum).wait();
    if (form == 2) mpi::reduce(exec, this->world, 0, sum);
    if (form == 3) mpi::ireduce(exec, this->world, this->size - 1, sum).wait();
    if (form == 4) sum = this->total_of(sum);
    this->expect_refused(sum);
    this->expect_refused(sum.project(exec, {0}));
    this->expect_refused(sum.rebin(exec, 0, 2));
    this->expect_refused(sum.template copy_to<typename TestFixture::Memory>(exec));
    this->expect_refused(sum.to_host(exec).template copy_to<typename TestFixture::Memory>(exec));
    const auto target = this->local();
    target.merge(exec, sum);
    this->expect_refused(target);
    sum.merge(exec, this->local());
    this->add_one(sum);
    this->expect_refused(sum);

    EXPECT_EQ(this->count(this->total_of(sum.empty_like(exec))), 0);
    sum.reset(exec);
    this->add_one(sum);
    EXPECT_EQ(this->count(this->total_of(sum)), this->size);
  }
  this->expect_refused(this->total_of(this->template local<Reproducible>()).rounded(exec));
}

TYPED_TEST(CountedOnce, ATotalIsRefusedBesideTheSamplesInIt) {
  const auto local = this->local();
  const auto total = this->empty();
  mpi::reduce(this->exec, this->world, 0, local, total);
  EXPECT_EQ(this->count(this->total_of(total)), this->size);  // It is empty but on the root.
  mpi::reduce(this->exec, this->world, 0, local, total);
  this->expect_refused(this->rank == 0 ? total : local);

  const auto earlier = this->total_of(local);
  this->add_one(local);
  const auto later = this->total_of(local);
  this->expect_refused(this->rank == 0 ? earlier : later);

  const auto of_row = this->total_of(local, this->row);
  this->expect_refused(this->rank == 0 ? of_row : this->rank == 1 ? later : this->empty());
}

TYPED_TEST(CountedOnce, TotalsOfDifferentGroupsReduce) {
  const auto local = this->local();
  const auto of_row = this->empty();
  for (int round = 0; round < 2; ++round) {
    mpi::reduce(this->exec, this->row, 0, local, of_row);
    EXPECT_EQ(this->count(this->total_of(of_row)), this->size);
  }
  EXPECT_EQ(this->count(this->total_of(this->total_of(local, MPI_COMM_SELF))), this->size);
  if (this->size % 2 != 0) return;
  mpi::allreduce(this->exec, this->row, local);
  mpi::allreduce(this->exec, this->column, local);
  EXPECT_EQ(this->count(local), this->size);
  this->expect_refused(local);
}

TYPED_TEST(CountedOnce, ATotalOnOneRankAloneReduces) {
  this->expect_restart(this->total_of(this->local()));
}

#ifdef WITH_RUNTIME
TYPED_TEST(CountedOnce, ARunTimeTypedTotalIsRefused) {
  const auto& exec = this->exec;
  const auto typed = this->local();
  const AnyHistogram any(exec, typed);
  mpi::allreduce(exec, this->world, any);
  this->expect_refused(typed.rebin(exec, 0, 1));
  this->expect_refused(
      any.to_host<std::int64_t>().template copy_to<typename TestFixture::Memory>(exec));
}
#endif

#ifdef WITH_IO
TYPED_TEST(CountedOnce, ASavedTotalReducesFromOneRankAlone) {
  const TemporaryFolder own;
  const auto saved = [&](const auto& histogram) {
    io::write_uhi(this->exec, own / "h.json", histogram);
    return io::read_uhi<typename TestFixture::Counts>(this->exec, own / "h.json");
  };
  const auto total = this->total_of(this->local());
  this->expect_refused(saved(total));
  this->expect_refused(saved(saved(total)).rebin(this->exec, 0, 2));
  this->expect_refused(this->rank == 0 ? total : this->rank == 1 ? saved(total) : this->empty());
  this->expect_restart(saved(total));

  const auto of_row = saved(this->total_of(this->local(), this->row));
  this->expect_refused(of_row);
  const auto in_stages = this->total_of(this->rank % 2 == 0 ? of_row : this->empty());
  EXPECT_EQ(this->count(in_stages), this->size);
  this->expect_restart(saved(in_stages));

  // Each rank's own file counts, though all have the same contents.
  EXPECT_EQ(this->count(this->total_of(saved(this->local()))), this->size);
}

TYPED_TEST(CountedOnce, OneFileIsRefusedFromTwoRanksUnlessItIsEmpty) {
  const TemporaryFolder folder;
  std::array<char, 4096> path{};
  (folder / "h.json").string().copy(path.data(), path.size() - 1);
  MPI_Bcast(path.data(), path.size(), MPI_CHAR, 0, this->world);
  const auto shared = [&](const auto& histogram) {
    mpi::collectively(this->world, [&] {
      if (this->rank == 0) io::write_uhi(this->exec, path.data(), histogram);
    });
    const auto read = io::read_uhi<typename TestFixture::Counts>(this->exec, path.data());
    MPI_Barrier(this->world);
    return read;
  };
  this->expect_refused(shared(this->local()));
  const auto pattern = shared(this->total_of(this->empty()));
  this->add_one(pattern);
  EXPECT_EQ(this->count(this->total_of(pattern)), this->size);
}

TYPED_TEST(CountedOnce, WeightsOnOneRankMakeTheVariancesUnknownOnAll) {
  const auto weighted = this->empty();
  const auto plain = this->empty();
  const Kokkos::View<int*, typename TestFixture::Memory> zero("zero", 1);
  if (this->rank == 0) weighted.fill(this->exec, zero, zero);
  mpi::allreduce(this->exec, this->world, {plain, weighted});
  const auto text_of = [&](const auto& histogram) {
    std::ostringstream text;
    io::write_uhi(this->exec, text, histogram);
    return text.str();
  };
  EXPECT_THAT(text_of(plain), testing::HasSubstr(R"("_variance_known": true)"));
  EXPECT_THAT(text_of(weighted), testing::HasSubstr(R"("_variance_known": false)"));
}
#endif

TEST(RankSet, AgreesWithASetOfEachRank) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 200; ++trial) {
    detail::RankSet ranks;
    std::set<int> each;
    for (int step = 0; step < 8; ++step) {
      const auto begin = static_cast<int>(random() % 30);
      const int end = begin + 1 + static_cast<int>(random() % 6);
      EXPECT_EQ(ranks.overlaps(begin, end), each.lower_bound(begin) != each.lower_bound(end));
      ranks.add(begin, end);
      for (int rank = begin; rank < end; ++rank) each.insert(rank);
    }
    detail::RankSet one_by_one;
    for (const int rank : each) one_by_one.add(rank, rank + 1);
    EXPECT_TRUE(ranks == one_by_one);
  }
}

}  // namespace
}  // namespace facet::test
