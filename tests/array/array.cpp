#include <facet/array.hpp>

#include <gmock/gmock.h>
#include <support/gate.hpp>
#include <support/spaces.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <memory>
#include <numeric>
#include <vector>

namespace facet::test {
namespace {

using testing::ElementsAre;
using Host = Kokkos::DefaultHostExecutionSpace;

template <class Exec>
class Arrays : public testing::Test {};
TYPED_TEST_SUITE(Arrays, Spaces, SpaceNames);

/// 0, 1, 2 and so on, in row-major order.
Array counting(const Location& location, const Shape& shape) {
  std::vector<int> values(static_cast<std::size_t>(element_count(shape)));
  std::iota(values.begin(), values.end(), 0);
  return Array::from_values(location, values).reshaped(shape);
}

template <class Exec, class View>
void number_cells(const Exec& exec, const View& view) {
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(exec, 0, view.extent(0)), KOKKOS_LAMBDA(int i) {
        for (int j = 0; j < static_cast<int>(view.extent(1)); ++j) view(i, j) = 10 * i + j;
      });
}

TEST(Shapes, BroadcastAsInNumPy) {
  EXPECT_EQ(broadcast({8, 1, 6, 1}, {7, 1, 5}), (Shape{8, 7, 6, 5}));
  EXPECT_EQ(broadcast({}, {3}), Shape{3});
  EXPECT_EQ(broadcast({1, 0}, {4, 1}), (Shape{4, 0}));
  EXPECT_THAT([] { (void)broadcast({2, 3}, {2}); },
              testing::ThrowsMessage<ShapeError>(testing::HasSubstr("(2, 3) and (2,)")));
  EXPECT_THROW((Shape{1, 1, 1, 1, 1, 1, 1, 1, 1}), LimitError);
}

TYPED_TEST(Arrays, WrapAViewAndGiveOneBackWithNoCopy) {
  const TypeParam exec;
  const Kokkos::View<int**, Kokkos::LayoutLeft, TypeParam> view("cells", 2, 3);
  const Array array(exec, view);
  EXPECT_EQ(to_string(array), "i32 array of shape (2, 3)");
  EXPECT_EQ(array.strides(), (Shape{1, 2}));
  EXPECT_EQ((array.template view<int**, Kokkos::LayoutLeft>(exec).data()), view.data());
  number_cells(exec, array.template view<int**>(exec));
  EXPECT_THAT(array.to_vector<int>(), ElementsAre(0, 1, 2, 10, 11, 12));
  EXPECT_THAT(Array(exec, Kokkos::subview(view, 1, Kokkos::ALL)).to_vector<int>(),
              ElementsAre(10, 11, 12));
  EXPECT_EQ(Array(exec, Kokkos::subview(view, 1, 2)).item<int>(), 12);
  EXPECT_EQ(array.at(0, 0).at(0, 1).template view<int>(exec).data(), view.data() + 2);
}

TYPED_TEST(Arrays, KeepTheirOwnerAlive) {
  const TypeParam exec;
  const Kokkos::View<double*, TypeParam> view("owner", 4);
  {
    const Array part = Array(exec, view).slice(0, 1, 3);
    EXPECT_EQ(view.use_count(), 2);
    const Buffer buffer = Array(exec, view).buffer();
    EXPECT_EQ(view.use_count(), 3);
  }
  EXPECT_EQ(view.use_count(), 1);
}

TYPED_TEST(Arrays, RefuseAViewThatDoesNotFit) {
  const TypeParam exec;
  const Array array = counting(exec, {2, 3});
  EXPECT_THROW((void)array.view<float**>(exec), TypeError);
  EXPECT_THROW((void)array.view<int*>(exec), ShapeError);
  EXPECT_THROW((void)(array.view<int**, Kokkos::LayoutLeft>(exec)), ShapeError);
  EXPECT_THROW((void)array.slice(1, 2, -1, -1).view<int**>(exec), ShapeError);

  const Array constant(exec, array.view<const int**>(exec));
  EXPECT_FALSE(constant.writable());
  EXPECT_THROW((void)constant.view<int**>(exec), ValueError);
  if (!Reaches<Host, typename TypeParam::memory_space>) {
    EXPECT_THROW((void)array.view<int**>(Host()), UnreachableError);
  }
}

TYPED_TEST(Arrays, TakePartsWithNoCopy) {
  const Array array = counting(TypeParam(), {3, 4});
  EXPECT_THAT(array.slice(1, 1, 4, 2).to_vector<int>(), ElementsAre(1, 3, 5, 7, 9, 11));
  EXPECT_THAT(array.at(1, 2).slice(0, 2, -1, -1).to_vector<int>(), ElementsAre(10, 6, 2));
  EXPECT_THAT(array.slice(0, 0, 2).transposed().to_vector<int>(),
              ElementsAre(0, 4, 1, 5, 2, 6, 3, 7));
  EXPECT_EQ(array.slice(0, 3, 3).size(), 0);
  EXPECT_TRUE(may_overlap(array.at(0, 1), array.slice(0, 1, 3)));
  EXPECT_FALSE(may_overlap(array.at(0, 0), array.slice(0, 1, 3)));

  EXPECT_THROW((void)array.slice(2, 0, 1), ShapeError);
  EXPECT_THROW((void)array.slice(0, 0, 4), ShapeError);
  EXPECT_THROW((void)array.slice(0, 0, 2, 0), ShapeError);
  EXPECT_THROW((void)array.at(1, 4), ShapeError);
  EXPECT_THROW((void)array.transposed().reshaped({12}), ShapeError);
  EXPECT_THROW((void)array.item<int>(), ShapeError);
}

TYPED_TEST(Arrays, CopyBetweenAllLocations) {
  const TypeParam exec;
  std::vector<Location> locations{Host(), exec};
  if (Reaches<TypeParam, detail::SharedSpace>) locations.emplace_back(exec, MemoryKind::shared);
  if (Reaches<TypeParam, detail::PinnedSpace>) locations.emplace_back(exec, MemoryKind::pinned);
  for (const Location& from : locations) {
    const Array whole = counting(from, {5, 7});
    for (const Location& to : locations) {
      for (const Array& part : {whole, whole.transposed(), whole.slice(1, 6, 0, -2),
                                whole.slice(0, 0, 0), whole.at(0, 1).at(0, 1)}) {
        const Array copy = part.copy_to(to);
        EXPECT_FALSE(may_overlap(copy, whole));
        EXPECT_EQ(copy.shape(), part.shape());
        EXPECT_EQ(copy.buffer().size(), static_cast<std::size_t>(part.size()) * sizeof(int));
        EXPECT_EQ(copy.to_vector<int>(), part.to_vector<int>());
      }
    }
  }
}

TYPED_TEST(Arrays, RefuseWhatCannotExist) {
  const TypeParam exec;
  constexpr std::int64_t large = std::int64_t{1} << 45;
  EXPECT_THROW((void)Array::allocate(exec, ElementType::f64, {large}), OutOfMemoryError);
  EXPECT_THROW((void)Array::allocate(exec, ElementType::u8, {large, large}), OutOfMemoryError);
  EXPECT_THROW((void)Array::allocate(exec, ElementType::u8, {2, -1}), ShapeError);

  const Buffer buffer = Buffer::allocate(exec, "bytes", 32);
  EXPECT_EQ(Array(buffer, ElementType::c64, {2, 2}).data(), buffer.data());
  EXPECT_THROW(Array(buffer, ElementType::c64, {5}), ShapeError);
  EXPECT_THROW(Array(buffer.part(1, 8), ElementType::f32, {1}), ValueError);
  EXPECT_THROW((void)Array::wrap(exec, buffer.data(), ElementType::u8, {2, 2}, {1}), ShapeError);
  EXPECT_THROW((void)Array::wrap(exec, buffer.data(), ElementType::u8, {large}, {large}),
               ShapeError);
  EXPECT_THROW((void)Array::wrap(exec, Buffer().data(), ElementType::u8, {1}, {1}), ValueError);
  EXPECT_FALSE(Array::wrap(exec, buffer.data(), ElementType::u8, {3}, {0}).writable());
}

TYPED_TEST(Arrays, GiveAnAxisItsEdges) {
  const std::vector<std::uint64_t> edges{1, (std::uint64_t{1} << 63U) + 1, ~std::uint64_t{0}};
  EXPECT_EQ(axis_from_edges(Array::from_values(TypeParam(), edges)), Axis::from_edges(edges));
  EXPECT_THROW((void)axis_from_edges(counting(TypeParam(), {2, 2})), ShapeError);
}

TYPED_TEST(Arrays, OrderViewsOnDifferentInstances) {
  const auto instances = Kokkos::Experimental::partition_space(TypeParam(), std::vector<int>{1});
  const TypeParam& other = instances[0];
  const Array array = counting(TypeParam(), {2, 2});
  const Array copy = Array::allocate(TypeParam(), ElementType::i32, {2, 2});
  number_cells(other, copy.view<int**>(other));  // The first launch of a kernel may block.
  copy.wait();

  Gate gate(other);
  gate.close();
  number_cells(other, array.view<int**>(other));
  (void)array.view<const int**>(TypeParam());
  const Event event = Event::record(TypeParam());
  EXPECT_EQ(event.done(), !gate.holds);
  gate.open();
  event.wait();
  EXPECT_TRUE(event.done());
  EXPECT_EQ(event.elapsed().count(), 0);
  EXPECT_THAT(array.to_vector<int>(), ElementsAre(0, 1, 10, 11));
}

}  // namespace
}  // namespace facet::test
