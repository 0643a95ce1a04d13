#include <facet/device/allocate.hpp>

#include <gmock/gmock.h>

#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include "exec/reduce.hpp"
#include "exec/scan.hpp"
#include "support/instances.hpp"
#include "support/openmp.hpp"

namespace facet::test {
namespace loops {

using Numbers = std::vector<std::int64_t>;

struct Number {
  std::int64_t* numbers;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { numbers[i] += i % 7; }
};

struct Add {
  using value_type = std::int64_t;  // NOLINT(readability-identifier-naming): as Kokkos spells it

  const std::int64_t* numbers;

  KOKKOS_FUNCTION void init(std::int64_t& sum) const { sum = 0; }
  KOKKOS_FUNCTION void join(std::int64_t& sum, const std::int64_t& part) const { sum += part; }
  KOKKOS_FUNCTION void include(std::int64_t i, std::int64_t& sum) const { sum += numbers[i]; }
};

struct AddUp {
  std::int64_t* numbers;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& sum, bool final) const {
    sum += numbers[i];
    if (final) numbers[i] = sum;
  }
};

/// Runs each kind of loop, and compares it with a serial one.
void check_loops(const Instance& instance, std::int64_t size) {
  Numbers numbers(static_cast<std::size_t>(size), 1);
  detail::Workspace space;
  space.grow(instance, std::span(numbers).size_bytes());
  auto* const data = reinterpret_cast<std::int64_t*>(space.memory.get());
  detail::upload(instance, data, std::as_bytes(std::span(numbers)));
  Numbers expected = numbers;
  for (std::int64_t i = 0; i < size; ++i) expected[i] += i % 7;
  const std::int64_t total = std::accumulate(expected.begin(), expected.end(), std::int64_t{0});
  std::partial_sum(expected.begin(), expected.end(), expected.begin());

  detail::for_each(instance, "number", size, Number{data});
  EXPECT_EQ(detail::reduce_items(instance, "add", size, Add{data}), total);
  EXPECT_EQ(detail::scan(instance, "add up", size, AddUp{data}), total);
  detail::download(instance, std::as_writable_bytes(std::span(numbers)), data);
  EXPECT_TRUE(numbers == expected) << size << " items";
}

}  // namespace loops

namespace {

using Loops = OnEverySpace;
INSTANTIATE_TEST_SUITE_P(, Loops, every_space(), space_name);

TEST_P(Loops, TakeEachItemOnce) {
  for (const std::int64_t size : {0, 1, 63, 32'769, 300'001}) loops::check_loops(instance, size);
}

TEST_P(Loops, RunInsideAnOpenMpRegion) {
  EXPECT_GE(call_inside_openmp([&] { loops::check_loops(instance, 300'001); }), 1);
}

TEST_P(Loops, AWorkspaceThatGrowsOnAGpuFreesNothing) {
  detail::Workspace space;
  space.grow(instance, 1000);
  const std::weak_ptr<std::byte> first = space.memory;
  space.grow(instance, 999);
  EXPECT_EQ(space.memory, first.lock());
  space.grow(instance, 2000);
  EXPECT_EQ(space.bytes, 2000U);
  EXPECT_EQ(first.expired(), detail::is_host(instance));
}

}  // namespace
}  // namespace facet::test
