#include <facet/core/error.hpp>
#include <facet/core/message.hpp>
#include <facet/sparse/descriptor.hpp>

#include <algorithm>
#include <limits>

#include "sparse/types.hpp"

namespace facet::sparse {
namespace {

using facet::detail::message;

constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();

void check_value_type(ElementType type) {
  if (!detail::is_value_type(type)) {
    throw TypeError(
        message("sparse values cannot be ", name(type), "; they are f16, f32, f64, c64 or c128"));
  }
}

void check_index_type(const char* what, ElementType type, std::int64_t highest) {
  if (kind_of(type) != ElementKind::signed_integer) {
    throw TypeError(message(what, " cannot be ", name(type), "; they are i8, i16, i32 or i64"));
  }
  if (detail::holds(type, highest)) return;
  ElementType enough = ElementType::i64;
  for (const ElementType narrower : {ElementType::i32, ElementType::i16}) {
    if (detail::holds(narrower, highest)) enough = narrower;
  }
  throw TypeError(message(what, " reach ", highest, ", which ", name(type), " cannot hold; ",
                          name(enough), " can"));
}

[[noreturn]] void refuse_size(std::int64_t rows, std::int64_t columns, Encoding encoding) {
  throw LimitError(message("a buffer of this ", rows, " x ", columns, " ", name(encoding),
                           " matrix would exceed the ", largest, " bytes that can be addressed"));
}

}  // namespace

std::string_view name(Encoding encoding) {
  constexpr std::array<std::string_view, 4> names{"dense", "CSR", "COO", "packed"};
  return names.at(static_cast<std::size_t>(encoding));
}

Descriptor::Descriptor(Encoding encoding, std::int64_t rows, std::int64_t columns,
                       std::int64_t entries, std::array<ElementType, 3> types)
    : rows_(rows), columns_(columns), entries_(entries), types_(types), encoding_(encoding) {
  if (rows < 0 || columns < 0 || entries < 0) {
    throw ShapeError(message("a matrix cannot have ", rows, " rows, ", columns, " columns and ",
                             entries, " entries: none may be negative"));
  }
  if (encoding == Encoding::dense) return;
  check_value_type(types[0]);
  // CSR and COO may hold duplicate entries, but a bitmap cannot.
  const bool too_many = rows == 0 || columns == 0 ? entries > 0
                                                  : encoding == Encoding::packed && entries > 0 &&
                                                        (entries - 1) / rows >= columns;
  if (too_many) {
    throw ShapeError(message("a ", rows, " x ", columns, " ", name(encoding),
                             " matrix has no room for ", entries, " entries"));
  }
}

void Descriptor::set_length(int buffer, std::uint64_t count, std::uint64_t factor) {
  const std::size_t element = size_of(type(buffer));
  if (factor > 0 && count > largest / element / factor) refuse_size(rows_, columns_, encoding_);
  sizes_.at(buffer) = count * factor * element;
}

Descriptor Descriptor::dense(std::int64_t rows, std::int64_t columns, ElementType values) {
  return dense(rows, columns, values, {columns, 1});
}

Descriptor Descriptor::dense(std::int64_t rows, std::int64_t columns, ElementType values,
                             Strides strides) {
  Descriptor descriptor(Encoding::dense, rows, columns, 0, {values, values, values});
  if (strides.row < 0 || strides.column < 0) {
    throw ShapeError(message("a dense matrix cannot have the strides ", strides.row, " and ",
                             strides.column, ": neither may be negative"));
  }
  descriptor.strides_ = strides;
  if (rows == 0 || columns == 0) return descriptor;
  const auto times = [&](std::int64_t left, std::int64_t right) {
    std::int64_t product = 0;
    if (__builtin_mul_overflow(left, right, &product)) refuse_size(rows, columns, Encoding::dense);
    return static_cast<std::uint64_t>(product);
  };
  descriptor.entries_ = static_cast<std::int64_t>(times(rows, columns));
  descriptor.set_length(0, times(rows - 1, strides.row) + times(columns - 1, strides.column) + 1);
  return descriptor;
}

Descriptor Descriptor::csr(std::int64_t rows, std::int64_t columns, std::int64_t entries,
                           ElementType values, ElementType indices, ElementType pointers) {
  Descriptor descriptor(Encoding::csr, rows, columns, entries, {values, indices, pointers});
  check_index_type("column indices", indices, columns - 1);
  check_index_type("pointers", pointers, entries);
  descriptor.set_length(0, entries);
  descriptor.set_length(1, entries);
  descriptor.set_length(2, static_cast<std::uint64_t>(rows) + 1);
  return descriptor;
}

Descriptor Descriptor::coo(std::int64_t rows, std::int64_t columns, std::int64_t entries,
                           ElementType values, ElementType indices) {
  Descriptor descriptor(Encoding::coo, rows, columns, entries, {values, indices, indices});
  check_index_type("indices", indices, std::max(rows, columns) - 1);
  for (int buffer = 0; buffer < 3; ++buffer) descriptor.set_length(buffer, entries);
  return descriptor;
}

Descriptor Descriptor::packed(std::int64_t rows, std::int64_t columns, std::int64_t entries,
                              ElementType values) {
  Descriptor descriptor(Encoding::packed, rows, columns, entries,
                        {values, ElementType::i64, ElementType::u32});
  descriptor.has_layout_ = false;
  return descriptor;
}

Descriptor PackedLayout::descriptor(std::int64_t rows, std::int64_t columns, std::int64_t entries,
                                    ElementType values) {
  Descriptor descriptor = Descriptor::packed(rows, columns, entries, values);
  descriptor.has_layout_ = true;
  descriptor.set_length(0, entries);
  descriptor.set_length(1, blocks(rows), blocks(columns));
  descriptor.set_length(2, blocks(rows) * blocks(columns), side);
  return descriptor;
}

std::size_t Descriptor::checked(int buffer) const {
  if (buffer < 0 || buffer >= buffers()) {
    throw ValueError(message("a ", name(encoding_), " matrix has no buffer ", buffer,
                             "; its last is ", buffers() - 1));
  }
  return static_cast<std::size_t>(buffer);
}

ElementType Descriptor::type(int buffer) const { return types_[checked(buffer)]; }

std::size_t Descriptor::size(int buffer) const { return sizes_[checked(buffer)]; }

std::string to_string(const Descriptor& descriptor) {
  const Encoding encoding = descriptor.encoding();
  std::string text =
      message(descriptor.rows(), " x ", descriptor.columns(), " ", name(encoding), " matrix of ");
  if (encoding == Encoding::dense) return text.append(name(descriptor.type()));
  text += message(descriptor.entries(), " ", name(descriptor.type()), " entries");
  if (encoding == Encoding::coo) text += message(" and ", name(descriptor.type(1)), " indices");
  if (encoding == Encoding::csr) {
    text += message(", ", name(descriptor.type(1)), " indices and ", name(descriptor.type(2)),
                    " pointers");
  }
  return text;
}

}  // namespace facet::sparse

std::size_t std::hash<facet::sparse::Descriptor>::operator()(
    const facet::sparse::Descriptor& descriptor) const {
  const auto strides = descriptor.strides();
  return std::hash<std::string>()(
      facet::detail::message(to_string(descriptor), strides.row, " ", strides.column));
}
