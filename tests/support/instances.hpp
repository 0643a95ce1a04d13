#pragma once

#include <facet/device/backend/spaces.hpp>

#include <gtest/gtest.h>

#include <array>
#include <string>

namespace facet::test {

/// The default instance of the `index`-th enabled space.
template <class First, class... Rest>
Instance instance_at(TypeList<First, Rest...> /*list*/, int index) {
  if constexpr (sizeof...(Rest) > 0) {
    if (index > 0) return instance_at(TypeList<Rest...>{}, index - 1);
  }
  return First();
}

/// Runs a test of code that is no template on every enabled space, and is compiled once:
/// `INSTANTIATE_TEST_SUITE_P(, Suite, every_space(), space_name)`.
class OnEverySpace : public testing::TestWithParam<int> {
 protected:
  const Instance instance = instance_at(ExecutionSpaces{}, GetParam());
};

inline auto every_space() { return testing::Range(0, ExecutionSpaces::size); }

inline std::string space_name(const testing::TestParamInfo<int>& info) {
  return []<class... Spaces>(TypeList<Spaces...>, int index) {
    return std::array{Spaces::name()...}.at(index);
  }(ExecutionSpaces{}, info.param);
}

}  // namespace facet::test
