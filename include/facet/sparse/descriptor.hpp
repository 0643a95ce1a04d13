#pragma once

#include <facet/core/element_type.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace facet::sparse {

/// | Encoding | Buffer 0 | Buffer 1 | Buffer 2 |
/// |---|---|---|---|
/// | `dense` | every element | | |
/// | `csr` | values | column indices | rows + 1 pointers |
/// | `coo` | values | row indices | column indices |
/// | `packed` | values, block by block | an offset per block | a bit per element |
enum class Encoding : std::uint8_t { dense, csr, coo, packed };

enum class FormatKind : std::uint8_t { dense, sparse };

/// "dense", "CSR", "COO" or "packed".
std::string_view name(Encoding encoding);

/// The values that a sparse matrix can hold.
using ValueTypes =
    TypeList<Float16, float, double, Kokkos::complex<float>, Kokkos::complex<double>>;

/// The elements from one row of a dense matrix to the next, and from one column to the next.
struct Strides {
  std::int64_t row = 0;
  std::int64_t column = 0;

  bool operator==(const Strides&) const = default;
};

/// All about a matrix but its data. The functions that make one throw `ShapeError` for a negative
/// size, `LimitError` for buffers too large to address, and `TypeError` for a type that the buffer
/// cannot have or that is too small for its largest index or pointer.
class Descriptor {
 public:
  /// Any element type; row by row unless strides are given.
  static Descriptor dense(std::int64_t rows, std::int64_t columns, ElementType values);
  static Descriptor dense(std::int64_t rows, std::int64_t columns, ElementType values,
                          Strides strides);

  static Descriptor csr(std::int64_t rows, std::int64_t columns, std::int64_t entries,
                        ElementType values, ElementType indices = ElementType::i32,
                        ElementType pointers = ElementType::i32);

  static Descriptor coo(std::int64_t rows, std::int64_t columns, std::int64_t entries,
                        ElementType values, ElementType indices = ElementType::i32);

  /// It has no layout, and so no sizes: `convert` chooses one, and its result's descriptor has it.
  static Descriptor packed(std::int64_t rows, std::int64_t columns, std::int64_t entries,
                           ElementType values);

  [[nodiscard]] std::int64_t rows() const { return rows_; }
  [[nodiscard]] std::int64_t columns() const { return columns_; }

  /// The stored entries, duplicates and zeros included; of a dense matrix, all elements.
  [[nodiscard]] std::int64_t entries() const { return entries_; }

  [[nodiscard]] Encoding encoding() const { return encoding_; }
  [[nodiscard]] FormatKind format_kind() const {
    return encoding_ == Encoding::dense ? FormatKind::dense : FormatKind::sparse;
  }

  /// Zero unless it is dense.
  [[nodiscard]] Strides strides() const { return strides_; }

  [[nodiscard]] bool has_layout() const { return has_layout_; }
  [[nodiscard]] int buffers() const { return encoding_ == Encoding::dense ? 1 : 3; }

  /// A buffer's element type, and its size in bytes. Throw `ValueError` if there is no such buffer.
  [[nodiscard]] ElementType type(int buffer = 0) const;
  [[nodiscard]] std::size_t size(int buffer = 0) const;

  bool operator==(const Descriptor&) const = default;

 private:
  friend struct PackedLayout;

  Descriptor(Encoding encoding, std::int64_t rows, std::int64_t columns, std::int64_t entries,
             std::array<ElementType, 3> types);
  void set_length(int buffer, std::uint64_t count, std::uint64_t factor = 1);
  [[nodiscard]] std::size_t checked(int buffer) const;

  std::int64_t rows_;
  std::int64_t columns_;
  std::int64_t entries_;
  Strides strides_;
  std::array<std::size_t, 3> sizes_{};
  std::array<ElementType, 3> types_;
  Encoding encoding_;
  bool has_layout_ = true;
};

/// Such as "4 x 6 CSR matrix of 5 f32 entries, i32 indices and i64 pointers".
std::string to_string(const Descriptor& descriptor);

/// The layout that `convert` gives a packed matrix. Its blocks have `side` rows and columns, and
/// follow each other row by row. A block has an i64 offset, the position of its first value, and a
/// u32 for each row, in which bit k stands for column k. Its values are in the order of the bits.
struct PackedLayout {
  static constexpr int side = 32;

  /// The blocks that cover so many rows or columns.
  KOKKOS_FUNCTION static constexpr std::int64_t blocks(std::int64_t length) {
    return length / side + (length % side > 0 ? 1 : 0);
  }

  /// As `Descriptor::packed`, with this layout and its sizes.
  static Descriptor descriptor(std::int64_t rows, std::int64_t columns, std::int64_t entries,
                               ElementType values);
};

}  // namespace facet::sparse

template <>
struct std::hash<facet::sparse::Descriptor> {
  std::size_t operator()(const facet::sparse::Descriptor& descriptor) const;
};
