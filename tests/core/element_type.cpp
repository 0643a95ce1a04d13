#include <facet/core/element_type.hpp>
#include <facet/core/message.hpp>

#include <gtest/gtest.h>

#include <complex>
#include <cstdint>
#include <string>
#include <vector>

namespace facet {
namespace {

static_assert(element_type_of<long long> == ElementType::i64);
static_assert(element_type_of<const unsigned char> == ElementType::u8);
static_assert(element_type_of<std::complex<float>> == ElementType::c64);
static_assert(!Element<void*> && !Element<std::string> && !Element<ElementType>);

TEST(Message, JoinsItemsWithASeparator) {
  using detail::join_text;
  EXPECT_EQ(join_text(std::vector<int>{}, ", "), "");
  EXPECT_EQ(join_text(std::vector{2, 3}, " x "), "2 x 3");
  EXPECT_EQ(join_text(std::vector<std::string>{"", "a", ""}, "|"), "|a|");
  EXPECT_EQ(join_text(std::vector{1, 2}, " ", [](int i) { return i / 2.0; }), "0.5 1");
}

TEST(ElementType, VisitGivesTheTypeThatIsNamed) {
  for (int position = 0; position < ElementTypes::size; ++position) {
    const auto type = static_cast<ElementType>(position);
    EXPECT_EQ(visit(type, []<class T>(std::type_identity<T>) { return element_type_of<T>; }), type);
  }
}

TEST(ElementType, NameStatesKindAndBits) {
  EXPECT_EQ(name(ElementType::boolean), "bool");
  EXPECT_EQ(kind_of(ElementType::boolean), ElementKind::boolean);
  for (int position = 1; position < ElementTypes::size; ++position) {
    const auto type = static_cast<ElementType>(position);
    const char letter = "biufc"[static_cast<int>(kind_of(type))];
    EXPECT_EQ(name(type), letter + std::to_string(8 * size_of(type)));
  }
}

TEST(Message, WritesNumbersInFull) {
  EXPECT_EQ(detail::message("from ", 0.1, " to ", 1e300, " in ", UINT64_MAX, std::string(" bins")),
            "from 0.1 to 1e+300 in 18446744073709551615 bins");
}

}  // namespace
}  // namespace facet
