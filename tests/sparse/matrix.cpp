#include "reference.hpp"

namespace facet::sparse::test {
namespace {

using testing::HasSubstr;

class SparseMemory : public OnEverySpace {
 protected:
  const Reference small{3, 40, {{0, 1, 2}, {0, 33, 3}, {2, 0, 4}}};

  /// What `validate` says after one element of a buffer has changed.
  [[nodiscard]] std::string fault_after(const Matrix& valid, int buffer, int64_t i,
                                        double number) const {
    validate(instance, valid);
    const Matrix broken = copy(instance, valid);
    set_element(broken, buffer, i, number);
    EXPECT_THROW(convert(instance, broken, Encoding::dense), StructureError);
    EXPECT_THROW(Plan(instance, broken), StructureError);
    return message_of<StructureError>([&] { validate(instance, broken); });
  }
};
INSTANTIATE_TEST_SUITE_P(, SparseMemory, every_space(), space_name);

TEST_P(SparseMemory, IsFilledThroughMappingsInEachKindOfMemory) {
  for (const auto kind : {MemoryKind::device, MemoryKind::shared, MemoryKind::pinned}) {
    const Matrix matrix({instance, kind}, Descriptor::coo(2, 3, 2, f32, i16));
    EXPECT_EQ(entries_of(matrix), (List{{0, 0, 0}, {0, 0, 0}}));
    Mapping<float> values = matrix.map<float>();
    values[0] = 5;
    values[1] = 6;
    values.unmap();
    matrix.map<std::int16_t>(1)[0] = 1;
    matrix.map<std::int16_t>(2)[1] = 2;
    const Matrix csr = convert({instance, kind}, matrix, Encoding::csr);
    EXPECT_EQ(entries_of(csr), (List{{0, 2, 6}, {1, 0, 5}}));
    for (int i = 0; i < 3; ++i) EXPECT_EQ(csr.buffer(i).location().memory, kind);
    EXPECT_THROW((void)matrix.map<double>(), TypeError);
  }
}

TEST_P(SparseMemory, HandlesCanBeReadReplacedAndRemoved) {
  const Matrix owner = csr_of(instance, small);
  const Matrix other = csr_of(instance, {3, 40, {{0, 1, 7}, {0, 33, 8}, {2, 0, 9}}});
  Matrix matrix = Matrix::wrap(instance, owner.descriptor(),
                               {owner.handle(), owner.handle(1), owner.handle(2)});
  EXPECT_EQ(matrix.handle(2), owner.handle(2));
  EXPECT_EQ(entries_of(matrix), small.entries);
  matrix.set_handle(other.handle());
  EXPECT_EQ(entries_of(matrix), entries_of(other));
  matrix.set_handle(nullptr, 1);
  EXPECT_EQ(matrix.handle(1), nullptr);
  EXPECT_EQ(matrix.map<int>(1).data(), nullptr);
  EXPECT_THAT(message_of<MissingBufferError>([&] { validate(instance, matrix); }),
              HasSubstr("buffer 1 (column indices)"));
}

TEST_P(SparseMemory, SettingItsOwnHandleFreesNothing) {
  Matrix matrix = csr_of(instance, small);
  for (int i = 0; i < 3; ++i) matrix.set_handle(matrix.handle(i), i);
  EXPECT_EQ(entries_of(matrix), small.entries);
}

TEST_P(SparseMemory, WithoutBuffersNothingIsComputed) {
  const Matrix none = Matrix::wrap(instance, Descriptor::csr(2, 2, 1, f64));
  for (int i = 0; i < 3; ++i) EXPECT_EQ(none.handle(i), nullptr);
  const Matrix x(instance, Descriptor::dense(2, 1, f64));
  const Matrix y(instance, x.descriptor());
  EXPECT_THROW(multiply(instance, none, x, y), MissingBufferError);
  EXPECT_THROW(convert(instance, none, Encoding::coo), MissingBufferError);
  EXPECT_THROW(Plan(instance, none), MissingBufferError);
}

TEST_P(SparseMemory, RefusesBuffersThatDoNotFit) {
  Matrix matrix = csr_of(instance, small);
  const Buffer room = Buffer::allocate(instance, "test", 64);
  EXPECT_THROW(matrix.set_buffer(room.part(0, 23)), ShapeError);
  EXPECT_THROW(matrix.set_buffer(room.part(1, 24)), ValueError);
  EXPECT_THROW(matrix.set_buffer(room, 3), ValueError);
  EXPECT_THROW(Matrix::wrap(instance, matrix.descriptor(), {room.data()}), ValueError);
  EXPECT_THROW(Matrix(instance, Descriptor::coo(9, 9, int64_t{1} << 50, f64)), OutOfMemoryError);
  if (!reaches(instance, Host())) {
    EXPECT_THROW(matrix.set_buffer(Buffer::allocate(Host(), "test", 64)), UnreachableError);
    EXPECT_THROW(validate(Host(), matrix), UnreachableError);
    EXPECT_THROW(validate(instance, copy(Host(), matrix)), UnreachableError);
  }
  EXPECT_EQ(entries_of(matrix), small.entries);
}

TEST_P(SparseMemory, ValidationNamesTheFault) {
  const Matrix csr = csr_of(instance, small, f32, i8, i16);
  EXPECT_THAT(fault_after(csr, 2, 0, 1), HasSubstr("pointer 0 is 1, but the first must be 0"));
  EXPECT_THAT(fault_after(csr, 2, 2, 1), HasSubstr("pointer 2 is 1, less than the 2 before it"));
  EXPECT_THAT(fault_after(csr, 2, 1, 9), HasSubstr("pointer 1 is 9"));
  EXPECT_THAT(fault_after(csr, 2, 3, 2), HasSubstr("pointer 3 is 2"));
  EXPECT_THAT(fault_after(csr, 1, 1, 40), HasSubstr("entry 1 has the column index 40"));

  const Matrix coo = coo_of(instance, small, f32, i64);
  EXPECT_THAT(fault_after(coo, 1, 2, 3), HasSubstr("entry 2 has the row index 3"));
  EXPECT_THAT(fault_after(coo, 2, 0, -1), HasSubstr("index -1, which is not from 0 to 39"));

  const Matrix packed = convert(instance, coo, Encoding::packed);
  EXPECT_THAT(fault_after(packed, 1, 1, 1), HasSubstr("block 0 has the values from 0 up to 1"));
  EXPECT_THAT(fault_after(packed, 2, 33, 1), HasSubstr("block 1 has the values from 2 up to 3"));
  EXPECT_THAT(fault_after(packed, 2, 32, 256), HasSubstr("block 1 has a bit outside"));
  EXPECT_THAT(fault_after(packed, 2, 3, 1), HasSubstr("block 0 has a bit outside"));
}

TEST_P(SparseMemory, OfManyFaultsTheFirstIsNamed) {
  Reference matrix = scattered(50, 50, 100'000, f64);
  for (std::size_t i = 31'337; i < matrix.entries.size(); ++i) matrix.entries[i].column = 50;
  EXPECT_THAT(message_of<StructureError>([&] { validate(instance, coo_of(instance, matrix)); }),
              HasSubstr("entry 31337 has"));
}

}  // namespace
}  // namespace facet::sparse::test
