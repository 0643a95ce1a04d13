#pragma once

#include <cstdint>

namespace facet {

/// Which index of an array runs fastest in memory: the last, as in C and `LayoutRight`, or the
/// first, as in Fortran and `LayoutLeft`. `c` and `fortran` are NumPy's names for the same two.
enum class Order : std::uint8_t { row_major, column_major, c = row_major, fortran = column_major };

}  // namespace facet
