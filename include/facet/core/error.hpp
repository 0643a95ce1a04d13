#pragma once

#include <stdexcept>

namespace facet {

/// The base of all that Facet throws. A message states the values involved and what would work, and
/// a call that throws leaves its arguments as they were. Each subject adds causes of its own.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument, or a value in the data, that the call cannot take.
class ValueError : public Error {
 public:
  using Error::Error;
};

/// Lengths, ranks or shapes that do not fit together.
class ShapeError : public Error {
 public:
  using Error::Error;
};

/// An element type that the call does not support.
class TypeError : public Error {
 public:
  using Error::Error;
};

/// An output that shares memory with an input.
class OverlapError : public Error {
 public:
  using Error::Error;
};

/// A size past one of those in `facet::limits`. It is thrown before anything is allocated.
class LimitError : public Error {
 public:
  using Error::Error;
};

/// A job that does not fit in the device's memory.
class OutOfMemoryError : public Error {
 public:
  using Error::Error;
};

}  // namespace facet
