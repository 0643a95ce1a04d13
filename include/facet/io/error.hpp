#pragma once

#include <facet/core/error.hpp>
#include <facet/core/message.hpp>

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <system_error>

namespace facet::io {

/// A file that the system cannot open, read or write: "cannot write a.npy: CAUSE".
class FileError : public Error {
 public:
  FileError(std::string_view action, const std::filesystem::path& path, std::error_code code)
      : Error(facet::detail::message("cannot ", action, " ", path.string(), ": ", code.message())),
        code_(code) {}

  [[nodiscard]] std::error_code code() const { return code_; }

 private:
  std::error_code code_;
};

/// A file whose contents are malformed, ambiguous or cut short: "a.mtx:12: CAUSE".
class FormatError : public Error {
 public:
  FormatError(const std::filesystem::path& path, std::string_view cause)
      : Error(facet::detail::message(path.string(), ": ", cause)) {}
  FormatError(const std::filesystem::path& path, std::int64_t line, std::string_view cause)
      : Error(facet::detail::message(path.string(), ":", line, ": ", cause)) {}
};

}  // namespace facet::io
