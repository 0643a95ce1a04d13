#pragma once

#include <facet/device/backend/spaces.hpp>

#include <gtest/gtest.h>

#include <string>

namespace facet::test {

template <class... Types>
testing::Types<Types...> as_test_types(TypeList<Types...> list);

/// The enabled execution spaces, for `TYPED_TEST_SUITE(Suite, Spaces, SpaceNames)`.
using Spaces = decltype(as_test_types(ExecutionSpaces{}));

/// Names a typed test after its space: `Suite/OpenMP.Test`.
struct SpaceNames {
  template <class Exec>
  static std::string GetName(int /*index*/) {
    return Exec::name();
  }
};

}  // namespace facet::test
