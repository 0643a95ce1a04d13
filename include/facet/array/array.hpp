#pragma once

#include <facet/array/buffer.hpp>
#include <facet/array/event.hpp>
#include <facet/array/location.hpp>
#include <facet/array/shape.hpp>
#include <facet/core/element_type.hpp>

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <ranges>
#include <type_traits>
#include <vector>

namespace facet {

template <class Layout>
concept StridedLayout =
    std::same_as<Layout, Kokkos::LayoutStride> || std::same_as<Layout, Kokkos::LayoutRight> ||
    std::same_as<Layout, Kokkos::LayoutLeft>;

/// Elements whose type, shape and device are known at run time.
///
/// Copies and slices of an Array share its elements, as with a View, and the order of the work on
/// them: Facet lets each use wait for the last write, and a write for the reads too, whatever their
/// instances and threads.
class Array {
 public:
  /// Wraps a buffer's bytes, with element 0 at its start. Throws `ShapeError` if the elements do
  /// not lie within it, and `ValueError` if they are not aligned.
  Array(const Buffer& buffer, ElementType type, const Shape& shape, Order order = Order::row_major);

  /// Wraps a View of any layout with no copy, and keeps a managed one alive. The Array's first use
  /// comes after all that is queued on `exec` by then.
  template <ExecutionSpace Exec, ViewFor<Exec> View>
  Array(const Exec& exec, const View& view)
      : Array(wrap(Location(exec, memory_kind_of<typename View::memory_space>), view.data(),
                   element_type_of<typename View::value_type>,
                   per_dimension(View::rank(), [&](unsigned d) { return view.extent(d); }),
                   per_dimension(View::rank(), [&](unsigned d) { return stride_of(view, d); }),
                   std::make_shared<View>(view))) {}

  /// Wraps the caller's memory, in which `data` is element 0, and keeps `owner` until no copy is
  /// left and all work is done. Strides may be negative or 0. Memory given as `const` is never
  /// written. Throws `ShapeError` for strides of another rank, and `ValueError` for elements that
  /// are null or not aligned.
  static Array wrap(const Location& location, void* data, ElementType type, const Shape& shape,
                    const ArrayStrides& strides, std::shared_ptr<const void> owner = {});
  static Array wrap(const Location& location, const void* data, ElementType type,
                    const Shape& shape, const ArrayStrides& strides,
                    std::shared_ptr<const void> owner = {});

  /// Allocates uninitialised elements. Throws `OutOfMemoryError`.
  static Array allocate(const Location& location, ElementType type, const Shape& shape,
                        Order order = Order::row_major);

  /// A copy of values on the host, as a vector. It blocks.
  template <std::ranges::contiguous_range Values>
    requires Element<std::ranges::range_value_t<Values>>
  static Array from_values(const Location& location, const Values& values) {
    return from_host(location, std::ranges::data(values),
                     element_type_of<std::ranges::range_value_t<Values>>,
                     std::ranges::ssize(values));
  }

  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] const ArrayStrides& strides() const { return strides_; }
  [[nodiscard]] int rank() const { return shape_.rank(); }
  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] const Location& location() const;
  [[nodiscard]] bool is_contiguous(Order order = Order::row_major) const;

  /// False for `const` memory, and where a stride of 0 makes several elements one.
  [[nodiscard]] bool writable() const;

  /// Element 0. Work through this pointer is not ordered: see `view` and `wait`.
  [[nodiscard]] void* data() const { return data_; }

  /// The bytes from the lowest element to the highest, which keep the Array alive. Work
  /// through them is not ordered either.
  [[nodiscard]] Buffer buffer() const;

  // These share the elements. Each throws `ShapeError` for an axis or index that is out of range.

  /// Indices `begin`, `begin + step` and so on along an axis, up to but not including `end`. For a
  /// negative step, -1 is the end before index 0.
  [[nodiscard]] Array slice(int axis, std::int64_t begin, std::int64_t end,
                            std::int64_t step = 1) const;

  /// The elements at one index along an axis. The result lacks that axis.
  [[nodiscard]] Array at(int axis, std::int64_t index) const;

  /// The same elements, with the axes in reverse order.
  [[nodiscard]] Array transposed() const;

  /// The same elements, in row-major order. Throws `ShapeError` unless they are contiguous.
  [[nodiscard]] Array reshaped(const Shape& shape) const;

  /// An unmanaged View, such as `view<const double**>(exec)`; keep the Array while you use it.
  /// `exec` waits for the work on the Array, and the Array's next use waits for all that is queued
  /// on `exec` by then. Throws `TypeError`, `ShapeError` for another rank or layout or a negative
  /// stride, `ValueError` unless it is `writable` or the type is `const`, and `UnreachableError`.
  template <class Data, StridedLayout Layout = Kokkos::LayoutStride, ExecutionSpace Exec>
  [[nodiscard]] auto view(const Exec& exec) const {
    using View = Kokkos::View<Data, Layout, typename Exec::memory_space,
                              Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
    using T = typename View::value_type;
    static_assert(Element<T> && View::rank() == View::rank_dynamic(),
                  "facet::Array::view: name an element type and a * for each dimension");
    constexpr bool strided = std::same_as<Layout, Kokkos::LayoutStride>;
    constexpr Order order =
        std::same_as<Layout, Kokkos::LayoutLeft> ? Order::column_major : Order::row_major;
    check_view(element_type_of<T>, alignof(T), static_cast<int>(View::rank()),
               strided ? std::nullopt : std::optional(order));
    lend(exec, !std::is_const_v<T>);
    Layout layout;
    for (int d = 0; d < rank(); ++d) {
      layout.dimension[d] = static_cast<std::size_t>(shape_[d]);
      if constexpr (strided) layout.stride[d] = static_cast<std::size_t>(strides_[d]);
    }
    return View(static_cast<T*>(data()), layout);
  }

  /// Orders the caller's own work through `data()` as `view` does. Throws `UnreachableError`, and
  /// `ValueError` if it is to be written and is not `writable`.
  void lend(const Instance& instance, bool for_writing) const;

  /// A contiguous copy at any location. It is queued, but a copy between a GPU and the host's own
  /// memory may block, and so does one of elements with gaps. Throws `OutOfMemoryError`.
  [[nodiscard]] Array copy_to(const Location& location) const;

  /// The elements in row-major order, on the host. It blocks. Throws `TypeError`.
  template <Element T>
  [[nodiscard]] std::vector<T> to_vector() const {
    check_type(element_type_of<T>);
    // A vector of bool has no bytes to copy into.
    std::vector<std::conditional_t<std::same_as<T, bool>, std::uint8_t, T>> values(
        static_cast<std::size_t>(size_));
    read_into(values.data());
    if constexpr (std::same_as<T, bool>) {
      return {values.begin(), values.end()};
    } else {
      return values;
    }
  }

  /// The only element. It blocks. Throws `TypeError`, and `ShapeError` unless there is just one.
  template <Element T>
  [[nodiscard]] T item() const {
    return reshaped({}).to_vector<T>().front();
  }

  /// Blocks until all work on the elements is done.
  void wait() const;

  /// For Facet's other components: a contiguous Array at the start of some storage.
  Array(std::shared_ptr<detail::ArrayStorage> storage, ElementType type, const Shape& shape,
        Order order);
  [[nodiscard]] const std::shared_ptr<detail::ArrayStorage>& impl_storage() const {
    return storage_;
  }

 private:
  template <class Number>
  static Shape per_dimension(unsigned rank, const Number& number) {
    Shape numbers;
    for (unsigned d = 0; d != rank; ++d) numbers.push_back(static_cast<std::int64_t>(number(d)));
    return numbers;
  }

  template <class View>
  static std::size_t stride_of([[maybe_unused]] const View& view, [[maybe_unused]] unsigned d) {
    std::size_t stride = 0;
    if constexpr (View::rank() > 0) stride = view.stride(d);
    return stride;
  }

  static Array from_host(const Location& location, const void* values, ElementType type,
                         std::int64_t size);
  void read_into(void* values) const;
  void check_type(ElementType wanted) const;
  void check_view(ElementType wanted, std::size_t alignment, int wanted_rank,
                  std::optional<Order> order) const;

  std::shared_ptr<detail::ArrayStorage> storage_;
  std::byte* data_;
  Shape shape_;
  ArrayStrides strides_;
  std::int64_t size_;
  ElementType type_;
};

/// Such as "f32 array of shape (2, 3)".
std::string to_string(const Array& array);

/// Whether the bytes that the two span have any in common.
bool may_overlap(const Array& left, const Array& right);

namespace detail {

class ColumnList;

/// Lets `fill` take an Array: a vector is one column, and an N × D Array is D columns. Throws
/// `ShapeError` for another rank.
void append_columns(ColumnList& list, const Array& array);

}  // namespace detail
}  // namespace facet
