#include <facet/array.hpp>
#include <facet/exec/dispatch.hpp>

#include <gmock/gmock.h>

#include <array>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "support/instances.hpp"

namespace facet::test {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;
using testing::ElementsAre;

constexpr std::array memory_kinds{MemoryKind::device, MemoryKind::shared, MemoryKind::pinned};

std::vector<int> contents(const Buffer& buffer) {
  const Mapping<const int> mapping(buffer);
  return {mapping.begin(), mapping.end()};
}

class Buffers : public OnEverySpace {};
INSTANTIATE_TEST_SUITE_P(, Buffers, every_space(), space_name);

TEST_P(Buffers, WritesThroughAMappingReachEveryOtherLocation) {
  for (const MemoryKind kind : memory_kinds) {
    const Buffer from = Buffer::allocate({instance, kind}, "test", 3 * sizeof(int));
    {
      const Mapping<int> mapping(from);
      std::iota(mapping.begin(), mapping.end(), 7);
      EXPECT_EQ(mapping.data() == from.data(), reaches(Host(), from.location()));
    }
    for (const MemoryKind other : memory_kinds) {
      const Buffer to = Buffer::allocate({Kokkos::DefaultExecutionSpace(), other}, "test", 12);
      copy_bytes(to, from);
      EXPECT_THAT(contents(to), ElementsAre(7, 8, 9));
      EXPECT_THAT(contents(to.part(4, 4)), ElementsAre(8));
    }
  }
}

TEST_P(Buffers, UnmappingWritesBackOnce) {
  const Buffer buffer = Buffer::allocate(instance, "test", sizeof(int));
  Mapping<int> first(buffer);
  first[0] = 1;
  Mapping<int> moved(std::move(first));
  moved.unmap();
  EXPECT_EQ(moved.data(), nullptr);
  EXPECT_THAT(contents(buffer), ElementsAre(1));
  Mapping<int>{buffer}[0] = 2;
  moved.unmap();
  EXPECT_THAT(contents(buffer), ElementsAre(2));
}

TEST_P(Buffers, RefuseWhatCannotBe) {
  const Buffer buffer = Buffer::allocate(instance, "test", 8);
  EXPECT_THROW((void)buffer.part(4, 5), ShapeError);
  EXPECT_THROW(copy_bytes(buffer, buffer.part(0, 4)), ShapeError);
  EXPECT_THROW(Buffer::allocate(instance, "test", std::size_t{1} << 60U), OutOfMemoryError);
  if (!reaches(Host(), instance)) {
    EXPECT_THROW((void)(buffer.view<int, Kokkos::HostSpace>()), UnreachableError);
  }
}

TEST(Buffer, NoneIsNull) {
  const Buffer none;
  EXPECT_FALSE(none);
  EXPECT_EQ(Mapping<int>(none).data(), nullptr);
  EXPECT_THROW((void)none.location(), ValueError);
}

TEST(Buffer, KeepsAWrappedViewAlive) {
  const Kokkos::View<int*, Kokkos::HostSpace> view("view", 2);
  {
    const Buffer buffer(Host(), view);
    EXPECT_EQ(view.use_count(), 2);
    EXPECT_EQ((buffer.view<int, Kokkos::HostSpace>().data()), view.data());
    EXPECT_EQ(buffer.size(), 2 * sizeof(int));
  }
  EXPECT_EQ(view.use_count(), 1);
}

TEST(Buffer, ConstMemoryIsNeverWritten) {
  const std::array numbers{1, 2};
  const Buffer buffer(Host(), numbers.data(), sizeof(numbers));
  EXPECT_THAT(contents(buffer), ElementsAre(1, 2));
  EXPECT_THROW((void)Mapping<int>(buffer), ValueError);
  EXPECT_THROW((void)(buffer.view<int, Kokkos::HostSpace>()), ValueError);
  EXPECT_THROW(copy_bytes(buffer, buffer), ValueError);
}

TEST(Parts, EachRunsOnceAndTheFirstExceptionComesOut) {
  std::vector<int> runs(50);
  const auto body = [&](std::int64_t part) {
    ++runs[part];
    if (part % 10 == 7) throw std::runtime_error(std::to_string(part));
  };
  EXPECT_THAT([&] { detail::for_each_part(Host(), "test", 50, body); },
              testing::ThrowsMessage<std::runtime_error>(testing::StrEq("7")));
  EXPECT_THAT(runs, testing::Each(1));
}

}  // namespace
}  // namespace facet::test
