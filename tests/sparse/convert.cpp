#include <algorithm>

#include "reference.hpp"

namespace facet::sparse::test {
namespace {

using testing::HasSubstr;

class Conversions : public OnEverySpace {
 protected:
  /// Converts, and compares with the reference.
  Matrix check(const Matrix& source, const Format& format) {
    List expected = canonical(entries_of(source));
    if (format.encoding == Encoding::dense) {
      std::erase_if(expected, [](const Entry& entry) { return entry.value == 0.0; });
    }
    Matrix result = convert(instance, source, format);
    validate(instance, result);
    EXPECT_EQ(entries_of(result), expected)
        << to_string(source.descriptor()) << " to " << to_string(result.descriptor());
    EXPECT_EQ(result.descriptor().encoding(), format.encoding);
    return result;
  }
};
INSTANTIATE_TEST_SUITE_P(, Conversions, every_space(), space_name);

TEST_P(Conversions, SortAndSum) {
  const Matrix coo = coo_of(instance, {2, 2, {{1, 0, 4}, {0, 1, 1.5}, {1, 1, 0}, {0, 1, 2}}});
  EXPECT_EQ(entries_of(convert(instance, coo, Encoding::csr)),
            (List{{0, 1, 3.5}, {1, 0, 4}, {1, 1, 0}}));
}

TEST_P(Conversions, GoBetweenAllEncodingsAndValueTypes) {
  for (const ElementType from : value_types) {
    const Matrix coo = coo_of(instance, scattered(70, 45, 1500, from), from);
    for (const Encoding first : encodings) {
      const Matrix source = check(coo, {.encoding = first});
      EXPECT_EQ(source.descriptor().type(), from);
      for (const Encoding second : encodings) {
        for (const ElementType to : value_types) {
          const Format format{.encoding = second, .values = to};
          if (kind_of(from) == ElementKind::complex && kind_of(to) != ElementKind::complex) {
            EXPECT_THROW(convert(instance, source, format), TypeError);
          } else {
            EXPECT_EQ(check(source, format).descriptor().type(), to);
          }
        }
      }
    }
  }
}

TEST_P(Conversions, GoBetweenAllIndexTypes) {
  const Reference matrix = scattered(128, 128, 127, f32);
  for (const ElementType from : index_types) {
    for (const ElementType to : index_types) {
      const Matrix csr =
          check(coo_of(instance, matrix, f32, from), {.indices = to, .pointers = from});
      EXPECT_EQ(csr.descriptor(), Descriptor::csr(128, 128, csr.entries(), f32, to, from));
      const Matrix unsorted = csr_of(instance, matrix, f32, from, to);
      EXPECT_EQ(check(unsorted, {.encoding = Encoding::coo, .indices = to}).descriptor().type(2),
                to);
      EXPECT_EQ(check(unsorted, {}).descriptor(),
                Descriptor::csr(128, 128, csr.entries(), f32, from, to));
    }
  }
}

TEST_P(Conversions, WidenIndicesOnlyWhenTheChoiceIsTheirs) {
  const Matrix tall = csr_of(instance, scattered(300, 100, 200, f32), f32, i8);
  EXPECT_EQ(check(tall, {.encoding = Encoding::coo}).descriptor().type(1), i32);
  EXPECT_THROW(convert(instance, tall, {.encoding = Encoding::coo, .indices = i8}), TypeError);
  EXPECT_THROW(convert(instance, tall, {.pointers = i8}), TypeError);
  EXPECT_THROW(convert(instance, tall, {.values = i32}), TypeError);
  EXPECT_THROW(convert(instance, tall, Descriptor::coo(100, 300, 0, f32)), ShapeError);
}

TEST_P(Conversions, TakeEveryShape) {
  constexpr int64_t vast = int64_t{1} << 52;
  for (const Reference& matrix :
       {Reference{0, 0, {}}, Reference{0, 5, {}}, Reference{5, 0, {}}, Reference{40, 40, {}},
        scattered(1, 1, 3000, f64), scattered(1, 9000, 40'000, f64), scattered(9000, 1, 5000, f64),
        pruned(64, 96, 1, f64), uneven(300, 2000, f64), scattered(900, 700, 90'000, f64)}) {
    for (const Encoding encoding : encodings) {
      const Matrix there = check(coo_of(instance, matrix), {.encoding = encoding});
      check(there, {.encoding = Encoding::coo});
    }
  }
  check(coo_of(instance, scattered(100'000, 70'000, 300, f64)), {});
  check(coo_of(instance, scattered(50, vast, 5000, c64), c64, i64), {});
  const Matrix hypersparse = coo_of(instance, scattered(vast, vast, 5000, f32), f32, i64);
  check(hypersparse, {.encoding = Encoding::coo});
  EXPECT_THROW(convert(instance, hypersparse, Encoding::csr), OutOfMemoryError);
  EXPECT_THROW(convert(instance, hypersparse, Encoding::packed), LimitError);
}

TEST_P(Conversions, SumDuplicatesInTheirOrderAndRoundOnce) {
  Reference matrix = scattered(3, 3, 30'000, f64);
  double scale = 1;
  for (Entry& entry : matrix.entries) entry.value *= scale *= 1.0003;
  check(coo_of(instance, matrix), {});

  const Matrix halves = coo_of(instance, {1, 1, {{0, 0, 2048}, {0, 0, 1}, {0, 0, 1}}}, f16);
  EXPECT_EQ(entries_of(convert(instance, halves, Encoding::csr)), (List{{0, 0, 2050}}));
}

TEST_P(Conversions, RefuseAValueThatWouldBecomeInfinite) {
  const Matrix coo = coo_of(instance, {2, 3, {{0, 0, infinity}, {1, 2, 7e4}}});
  for (const Encoding encoding : encodings) {
    const Matrix source = check(coo, {.encoding = encoding, .values = f32});
    EXPECT_THAT(message_of<ValueError>(
                    [&] { convert(instance, source, {.encoding = encoding, .values = f16}); }),
                HasSubstr("row 1 and column 2 is too large for f16"));
  }
}

TEST_P(Conversions, TakeDenseMatricesOfAnyTypeAndStrides) {
  for (const ElementType type : {boolean, u8, i64, f16}) {
    for (const Strides strides : {Strides{3, 1}, Strides{1, 2}, Strides{11, 3}}) {
      const Matrix dense =
          dense_of(instance, Descriptor::dense(2, 3, type, strides), {0, 1, 0, 1, 0, 1});
      EXPECT_EQ(check(dense, {}).descriptor(), Descriptor::csr(2, 3, 3, type == f16 ? f16 : f64));
      const auto by_column = Descriptor::dense(2, 3, f32, {1, 2});
      EXPECT_EQ(convert(instance, dense, by_column).descriptor(), by_column);
      check(dense, {.encoding = Encoding::dense, .column_major = true});
    }
  }
  const Matrix odd = dense_of(instance, Descriptor::dense(1, 3, f64), {-0.0, nan, 0});
  EXPECT_EQ(convert(instance, odd, Encoding::coo).entries(), 1);
}

TEST_P(Conversions, ShareNothingWithTheSource) {
  const Matrix csr = csr_of(instance, pruned(9, 9, 0.5, f64));
  const Matrix again = convert(instance, csr, Encoding::csr);
  for (int i = 0; i < 3; ++i) EXPECT_NE(again.handle(i), csr.handle(i));
}

}  // namespace
}  // namespace facet::sparse::test
