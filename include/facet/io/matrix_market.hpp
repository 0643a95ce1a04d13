#pragma once

#include <facet/array/buffer.hpp>
#include <facet/io/file.hpp>
#include <facet/sparse/convert.hpp>
#include <facet/sparse/matrix.hpp>

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>

namespace facet::io {
namespace detail {

/// A matrix on the host: the buffers of COO or, if it has strides, of a dense matrix.
struct MarketMatrix {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t entries = 0;
  ElementType values = ElementType::f64;
  ElementType indices = ElementType::i64;
  std::optional<sparse::Strides> strides{};
  std::array<Buffer, 3> buffers{};
};

MarketMatrix parse_matrix_market(const Instance& host, const std::filesystem::path& path);

/// Takes any dense matrix, and COO with i64 indices.
void print_matrix_market(OutputFile& file, const MarketMatrix& matrix);

}  // namespace detail

/// Reads a Matrix Market file into `format`: by default CSR from a coordinate file, and dense by
/// columns from an array file, with f64 or c128 values. Symmetry is expanded and duplicates are
/// summed. The text is parsed in parallel on the host, and the rest happens at `location`.
///
/// Needs `Facet::sparse`. Blocks. Throws `FileError`, `FormatError`, and what `convert` throws.
inline sparse::Matrix read_matrix_market(const Location& location,
                                         const std::filesystem::path& path,
                                         const std::optional<sparse::Format>& format = {}) {
  using sparse::Descriptor;
  const bool on_host = facet::detail::is_host(location.instance);
  const Instance host = on_host ? location.instance : Kokkos::DefaultHostExecutionSpace();
  const detail::MarketMatrix file = detail::parse_matrix_market(host, path);
  const Descriptor descriptor =
      file.strides
          ? Descriptor::dense(file.rows, file.columns, file.values, *file.strides)
          : Descriptor::coo(file.rows, file.columns, file.entries, file.values, file.indices);
  sparse::Matrix matrix = sparse::Matrix::wrap(host, descriptor);
  for (int i = 0; i < descriptor.buffers(); ++i) matrix.set_buffer(file.buffers.at(i), i);
  if (!on_host || location.memory != MemoryKind::device) matrix = sparse::copy(location, matrix);
  if (file.strides && !format) return matrix;
  return sparse::convert(location, matrix, format.value_or(sparse::Format{}));
}

/// Writes a sparse matrix as a sorted coordinate file, and a dense one as an array file. Every
/// value reads back exactly. It commits `output`.
///
/// Needs `Facet::sparse`. Blocks. Throws `FileError`, and what `convert` throws.
inline void write_matrix_market(const Instance& instance, OutputFile& output,
                                const sparse::Matrix& matrix) {
  const bool dense = matrix.descriptor().encoding() == sparse::Encoding::dense;
  if (dense) sparse::validate(instance, matrix);
  const sparse::Matrix source =
      dense ? matrix
            : sparse::convert(instance, matrix,
                              {.encoding = sparse::Encoding::coo, .indices = ElementType::i64});
  const sparse::Descriptor& descriptor = source.descriptor();
  detail::MarketMatrix file{source.rows(), source.columns(), source.entries(), descriptor.type()};
  if (dense) file.strides = descriptor.strides();
  for (int i = 0; i < descriptor.buffers(); ++i) {
    file.buffers.at(i) = facet::detail::on_host(source.buffer(i));
  }
  facet::detail::fence(instance, "facet::write_matrix_market");
  detail::print_matrix_market(output, file);
}

/// The same, to a file that appears whole or not at all.
inline void write_matrix_market(const Instance& instance, const std::filesystem::path& path,
                                const sparse::Matrix& matrix) {
  OutputFile output(path);
  write_matrix_market(instance, output, matrix);
}

}  // namespace facet::io
