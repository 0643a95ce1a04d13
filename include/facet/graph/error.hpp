#pragma once

#include <facet/core/error.hpp>

#include <cstddef>
#include <string>

namespace facet {

/// Text that is no expression. The message shows it, with a mark at the place.
class ExpressionError : public ValueError {
 public:
  ExpressionError(const std::string& what, std::size_t position)
      : ValueError(what), position_(position) {}

  /// In bytes, from 0.
  [[nodiscard]] std::size_t position() const { return position_; }

 private:
  std::size_t position_;
};

/// An input that the graph lacks, or that its run has already.
class InputError : public ValueError {
 public:
  using ValueError::ValueError;
};

/// The result of a run that was cancelled before all its inputs came.
class CancelledError : public Error {
 public:
  using Error::Error;
};

}  // namespace facet
