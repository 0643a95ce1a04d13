#pragma once

#include <cstdint>

namespace facet::detail {

/// A positive number, `digits * 2^exponent`, with the highest of its 128 bits set. Its arithmetic
/// uses only integers, so it gives the same bits with every compiler and maths library.
struct Float128 {
  unsigned __int128 digits;
  std::int64_t exponent;
};

/// The terms of the geometric sequence between two ends of one sign, each rounded to the nearest
/// double. An end counts as the number that was most likely written for it: 1e18 or 0.1 as that
/// decimal number, and 2^-70 as that binary one. So the sequence passes through round numbers.
class LogEdges {
 public:
  LogEdges(std::int64_t bins, double lower, double upper);

  /// The next edge, starting with the lower end.
  double next();

 private:
  Float128 term_, ratio_;
  double sign_;
};

}  // namespace facet::detail
