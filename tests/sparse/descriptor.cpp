#include <unordered_set>

#include "reference.hpp"

namespace facet::sparse::test {
namespace {

using testing::HasSubstr;

TEST(Descriptor, ReportsWhatItWasGiven) {
  const auto csr = Descriptor::csr(4, 6, 5, f32, i16, i64);
  EXPECT_EQ(std::tuple(csr.rows(), csr.columns(), csr.entries()), std::tuple(4, 6, 5));
  EXPECT_EQ(csr.encoding(), Encoding::csr);
  EXPECT_EQ(csr.format_kind(), FormatKind::sparse);
  EXPECT_EQ(std::tuple(csr.type(), csr.type(1), csr.type(2)), std::tuple(f32, i16, i64));
  EXPECT_EQ(std::tuple(csr.size(), csr.size(1), csr.size(2)), std::tuple(20U, 10U, 40U));
  EXPECT_EQ(to_string(csr), "4 x 6 CSR matrix of 5 f32 entries, i16 indices and i64 pointers");
  EXPECT_THROW((void)csr.size(3), ValueError);
  EXPECT_THROW((void)csr.type(-1), ValueError);

  const auto coo = Descriptor::coo(4, 6, 5, c128, i8);
  EXPECT_EQ(std::tuple(coo.size(), coo.size(1), coo.size(2)), std::tuple(80U, 5U, 5U));

  const auto dense = Descriptor::dense(4, 6, f16, {1, 5});
  EXPECT_EQ(dense.format_kind(), FormatKind::dense);
  EXPECT_EQ(dense.size(), 2U * (3 + 25 + 1));
  EXPECT_THROW((void)dense.size(1), ValueError);
}

TEST(Descriptor, PackedHasSizesOnlyAfterAConversion) {
  const auto asked = Descriptor::packed(33, 32, 2, f32);
  EXPECT_EQ(std::tuple(asked.size(), asked.size(1), asked.size(2)), std::tuple(0U, 0U, 0U));
  EXPECT_THROW(Matrix(Host(), asked), ValueError);
  const Matrix source = coo_of(Host(), {33, 32, {{0, 0, 1}, {32, 31, 2}}});
  const Descriptor made = convert(Host(), source, asked).descriptor();
  EXPECT_EQ(std::tuple(made.size(), made.size(1), made.size(2)), std::tuple(8U, 16U, 256U));
}

TEST(Descriptor, AnyDifferenceMakesTwoUnequal) {
  const auto all = [] {
    return std::vector{Descriptor::csr(4, 6, 5, f32),      Descriptor::csr(5, 6, 5, f32),
                       Descriptor::csr(4, 7, 5, f32),      Descriptor::csr(4, 6, 6, f32),
                       Descriptor::csr(4, 6, 5, f64),      Descriptor::csr(4, 6, 5, f32, i8),
                       Descriptor::coo(4, 6, 5, f32),      Descriptor::csr(4, 6, 5, f32, i32, i8),
                       Descriptor::coo(4, 6, 5, f32, i64), Descriptor::packed(4, 6, 5, f32),
                       Descriptor::packed(4, 6, 4, f32),   Descriptor::dense(4, 6, f32, {1, 4}),
                       Descriptor::dense(4, 6, f32)};
  };
  std::unordered_set<std::size_t> hashes;
  for (const Descriptor& descriptor : all()) {
    EXPECT_EQ(std::ranges::count(all(), descriptor), 1) << to_string(descriptor);
    hashes.insert(std::hash<Descriptor>()(descriptor));
  }
  for (const Descriptor& descriptor : all()) hashes.insert(std::hash<Descriptor>()(descriptor));
  EXPECT_EQ(hashes.size(), all().size());
}

TEST(Descriptor, TypesMustHoldTheLargestIndexAndPointer) {
  EXPECT_EQ(Descriptor::csr(1000, 128, 127, f32, i8, i8).columns(), 128);
  EXPECT_THAT(message_of<TypeError>([] { Descriptor::csr(1, 129, 1, f32, i8); }),
              HasSubstr("column indices reach 128, which i8 cannot hold; i16 can"));
  EXPECT_THROW(Descriptor::csr(9, 128, 128, f32, i8, i8), TypeError);
  EXPECT_EQ(Descriptor::coo(32768, 1, 40000, f32, i16).rows(), 32768);
  EXPECT_THROW(Descriptor::coo(32769, 1, 1, f32, i16), TypeError);
  EXPECT_THROW(Descriptor::coo(1, (int64_t{1} << 31) + 1, 1, f32), TypeError);
}

TEST(Descriptor, RefusesWhatNoMatrixIs) {
  constexpr int64_t huge = std::numeric_limits<int64_t>::max();
  EXPECT_THROW(Descriptor::csr(2, 2, 1, i32), TypeError);
  EXPECT_THROW(Descriptor::csr(2, 2, 1, f32, u32), TypeError);
  EXPECT_THROW(Descriptor::coo(-1, 2, 1, f32), ShapeError);
  EXPECT_THROW(Descriptor::coo(0, 2, 1, f32), ShapeError);
  EXPECT_THROW(Descriptor::packed(2, 2, 5, f32), ShapeError);
  EXPECT_THROW(Descriptor::dense(2, 2, f32, {-2, 1}), ShapeError);
  EXPECT_THROW(Descriptor::csr(huge, 1, 0, f32), LimitError);
  EXPECT_THROW(Descriptor::coo(1, 1, huge, f32), LimitError);
  EXPECT_THROW(Descriptor::dense(huge, 2, f32), LimitError);
  EXPECT_THROW(PackedLayout::descriptor(huge, huge, 0, f32), LimitError);
}

}  // namespace
}  // namespace facet::sparse::test
