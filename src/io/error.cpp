#include <facet/core/message.hpp>
#include <facet/io/error.hpp>

namespace facet::io {

using facet::detail::message;

FileError::FileError(std::string_view action, const std::filesystem::path& path,
                     std::error_code code)
    : Error(message("cannot ", action, " ", path.string(), ": ", code.message())), code_(code) {}

FormatError::FormatError(const std::filesystem::path& path, std::string_view cause)
    : Error(message(path.string(), ": ", cause)) {}

FormatError::FormatError(const std::filesystem::path& path, std::int64_t line,
                         std::string_view cause)
    : Error(message(path.string(), ":", line, ": ", cause)) {}

}  // namespace facet::io
