#pragma once

#include <facet/device.hpp>
#include <facet/ops.hpp>

#include <gmock/gmock.h>
#include <support/spaces.hpp>

#include <initializer_list>
#include <random>
#include <vector>

#include "../device/described.hpp"

namespace facet::test {

using testing::ElementsAre;
using Host = Kokkos::DefaultHostExecutionSpace;

/// A context, and arrays on one space: calls follow those there.
class OnSpace : public testing::Test {
 protected:
  explicit OnSpace(Instance space) : exec(std::move(space)) {}

  template <class T>
  [[nodiscard]] Array array(std::initializer_list<T> values) const {
    return Array::from_values(exec, values);
  }

  /// Whole numbers from 0 to 99, so that sums are exact in any order.
  template <class T>
  [[nodiscard]] Array random(const Shape& shape) {
    std::vector<T> values(static_cast<std::size_t>(element_count(shape)));
    for (T& value : values) value = static_cast<T>(engine() % 100);
    return Array::from_values(exec, values).reshaped(shape);
  }

  Instance exec;
  Context context;
  std::mt19937 engine{7};
};

inline std::string device_label(const testing::TestParamInfo<Device>& one) {
  return one.param.backend + std::to_string(one.param.index);
}

}  // namespace facet::test

/// A suite on every space whose tests are `TEST_P`, and so are compiled only once.
#define FACET_SUITE_ON_SPACES(Suite)                                         \
  class Suite : public OnSpace, public testing::WithParamInterface<Device> { \
   protected:                                                                \
    Suite() : OnSpace(instance_of(GetParam())) {}                            \
  };                                                                         \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::ValuesIn(devices()), device_label)
