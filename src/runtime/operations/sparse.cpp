#include <facet/core/message.hpp>
#include <facet/ops/sparse.hpp>

#include <algorithm>
#include <utility>

#include "builtin.hpp"

// The operations on sparse matrices: products and conversions.
namespace facet {
namespace {

using detail::message;

sparse::Descriptor descriptor_of(const Value& value) {
  if (const Composite* composite = value.if_composite()) {
    const auto* descriptor = std::any_cast<sparse::Descriptor>(&composite->description);
    if (descriptor != nullptr) return *descriptor;
  }
  const Array& array = value.array();
  if (array.rank() != 1 && array.rank() != 2) {
    throw ShapeError(
        message("a matrix has rank 2, or 1 for a column, unlike the ", to_string(array)));
  }
  const bool is_column = array.rank() == 1;
  return sparse::Descriptor::dense(array.shape()[0], is_column ? 1 : array.shape()[1], array.type(),
                                   {array.strides()[0], is_column ? 1 : array.strides()[1]});
}

/// As `matrix_of`, for a kernel, whose work is ordered already.
sparse::Matrix matrix_at(const Location& location, const Value& value) {
  sparse::Matrix matrix = sparse::Matrix::wrap(location, descriptor_of(value));
  int index = 0;
  for (const Array& part : value.parts()) matrix.set_buffer(part.buffer(), index++);
  return matrix;
}

/// Returns the Array if it has that type and a dense descriptor can describe it, or else a copy.
Array as_dense(Call& call, const Array& array, ElementType type) {
  const auto is_positive = [](std::int64_t stride) { return stride > 0; };
  if (array.type() == type && std::ranges::all_of(array.strides(), is_positive)) return array;
  Array copy = call.scratch(type, array.shape());
  detail::store(call, copy, array);
  return copy;
}

/// Input 0, which a kernel only reads.
sparse::Matrix matrix_input(Call& call) {
  const Value& value = call.inputs()[0];
  const Array* array = value.if_array();
  return matrix_at(call.instance(),
                   array != nullptr ? as_dense(call, *array, array->type()) : value);
}

void run_product(Call& call, int rank) {
  const auto& options = detail::attribute_of<sparse::ProductOptions>(call);
  const sparse::Matrix matrix = matrix_input(call);
  const Array x = call.input(1);
  if (x.rank() != rank) {
    throw ShapeError(message(call.operation(), " takes an x of rank ", rank, ", and not the ",
                             to_string(x), "; spmv takes a vector, and spmm one in each column"));
  }
  const bool reads_y = options.beta != Kokkos::complex<double>(0);
  if (reads_y && call.given_outputs().empty()) {
    throw ValueError(message(call.operation(), " needs y as its output, since beta is not 0"));
  }
  Shape shape = x.shape();
  shape[0] = options.operation == sparse::Operation::plain ? matrix.rows() : matrix.columns();
  const ElementType type = sparse::vector_type(matrix.descriptor().type());
  const Array y = call.output(type, shape);
  const Array target = as_dense(call, y, type);
  sparse::multiply(call.instance(), matrix, matrix_at(call.instance(), as_dense(call, x, type)),
                   matrix_at(call.instance(), target), options);
  if (target.data() != y.data()) detail::store(call, y, target);
}

void run_conversion(Call& call, sparse::Encoding encoding) {
  sparse::Format format = detail::attribute_of<sparse::Format>(call);
  format.encoding = encoding;
  Value result = value_of(sparse::convert(call.instance(), matrix_input(call), format));
  for (const Array& part : result.parts()) call.keep(part);
  call.add_output(std::move(result));
}

}  // namespace

Value value_of(const sparse::Matrix& matrix) {
  const sparse::Descriptor& descriptor = matrix.descriptor();
  const auto part = [&](int index, const Shape& shape, const ArrayStrides& strides) {
    const Buffer& buffer = matrix.buffer(index);
    if (!buffer && descriptor.size(index) > 0) {
      throw sparse::MissingBufferError(
          message("the ", to_string(descriptor), " lacks its buffer ", index, "; set it first"));
    }
    // The Array lies in the buffer's kind of memory, and is ordered by the matrix's instance.
    const Location& location = buffer ? buffer.location() : matrix.location();
    const Location home(matrix.location().instance, location.memory);
    const auto owner = std::make_shared<Buffer>(buffer);
    const ElementType type = descriptor.type(index);
    const void* constant = buffer.data();
    return buffer.writable() ? Array::wrap(home, buffer.data(), type, shape, strides, owner)
                             : Array::wrap(home, constant, type, shape, strides, owner);
  };
  if (descriptor.encoding() == sparse::Encoding::dense) {
    const auto [row, column] = descriptor.strides();
    return part(0, {matrix.rows(), matrix.columns()}, {row, column});
  }
  Composite composite{descriptor, {}};
  for (int index = 0; index < descriptor.buffers(); ++index) {
    const std::size_t count = descriptor.size(index) / size_of(descriptor.type(index));
    composite.parts.push_back(part(index, {static_cast<std::int64_t>(count)}, {1}));
  }
  return Value(std::move(composite));
}

sparse::Matrix matrix_of(const Value& value) {
  (void)descriptor_of(value);
  const Location& location = value.parts()[0].location();
  for (const Array& part : value.parts()) part.lend(location.instance, part.writable());
  return matrix_at(location, value);
}

void detail::add_sparse(Table& table) {
  for (const ElementType values : TypeSet(sparse::ValueTypes{}).list()) {
    // x is converted if that loses nothing by NumPy's rule.
    const ElementType vectors = sparse::vector_type(values);
    TypeSet convertible;
    for (const ElementType x : types::any.list()) {
      if (promote(x, vectors) == vectors) convertible = convertible | x;
    }
    for (const auto& [operation, rank] : {std::pair("spmv", 1), std::pair("spmm", 2)}) {
      add_everywhere(table, operation,
                     {.inputs = {values, convertible},
                      .attribute = &typeid(sparse::ProductOptions),
                      .run = [rank = rank](Call& call) { run_product(call, rank); }});
    }
  }
  using enum sparse::Encoding;
  for (const auto& [operation, encoding] : {std::pair("dense", dense), std::pair("csr", csr),
                                            std::pair("coo", coo), std::pair("packed", packed)}) {
    add_everywhere(table, operation,
                   {.inputs = {types::any},
                    .attribute = &typeid(sparse::Format),
                    .outputs = 0,
                    .run = [encoding = encoding](Call& call) { run_conversion(call, encoding); }});
  }
}

}  // namespace facet
