#pragma once

#include <facet/core/error.hpp>

namespace facet::sparse {

/// Pointers, indices, offsets or bits that describe no matrix. The message names the first fault.
class StructureError : public ValueError {
 public:
  using ValueError::ValueError;
};

/// A computation on a matrix with a buffer that is none.
class MissingBufferError : public Error {
 public:
  using Error::Error;
};

}  // namespace facet::sparse
