#pragma once

#include <facet/io/npy.hpp>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>

namespace facet::io::detail {

/// Throws `LimitError` past `limits::rank`.
void check_rank(const std::filesystem::path& path, std::size_t rank);

/// The bytes of an array; nothing if an extent is negative or their product overflows.
std::optional<std::int64_t> array_bytes(ElementType type, std::span<const std::int64_t> shape);

/// Reads the header, and checks that the file holds exactly the array that the header describes.
NpyHeader read_npy_header(const InputFile& file);

/// All that comes before the elements, which are in this machine's byte order.
std::string format_npy_header(ElementType type, std::span<const std::int64_t> shape, Order order);

}  // namespace facet::io::detail
