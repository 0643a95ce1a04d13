#pragma once

#include <facet/core/element_type.hpp>
#include <facet/core/order.hpp>
#include <facet/device/allocate.hpp>
#include <facet/exec/dispatch.hpp>
#include <facet/io/file.hpp>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace facet::io {

using facet::Order;

namespace detail {

/// What the start of a `.npy` file says about the rest.
struct NpyHeader {
  ElementType type{};
  std::vector<std::int64_t> shape;
  Order order = Order::c;
  bool swapped = false;    ///< The byte order is not this machine's.
  std::int64_t size = 0;   ///< Elements.
  std::size_t offset = 0;  ///< Of the first element, in bytes.
};

/// Copies a host array, whose strides are in elements, to contiguous memory in `order`.
void pack(ElementType type, std::span<const std::int64_t> shape,
          std::span<const std::int64_t> strides, const void* from, void* to, Order order);

}  // namespace detail

/// A NumPy `.npy` file, open for reading whole or in pieces. Its elements come in this machine's
/// byte order, aligned, and straight from the mapped file unless they have to be rearranged.
class NpyFile {
 public:
  /// Reads the header alone. Throws `FileError`; `FormatError`, also for a file that is shorter or
  /// longer than its header says; `TypeError` for elements that are no `ElementType`; `LimitError`.
  explicit NpyFile(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return file_.path(); }
  [[nodiscard]] ElementType type() const { return header_.type; }
  [[nodiscard]] const std::vector<std::int64_t>& shape() const { return header_.shape; }

  /// The number of elements: 1 for the empty shape of a scalar.
  [[nodiscard]] std::int64_t size() const { return header_.size; }

  /// The order that is stored, and so the fastest to read; `c` where the two are the same.
  [[nodiscard]] Order order() const { return header_.order; }

  /// The `count` elements from position `first` on, when counted in `order`. They stay valid until
  /// the next read, which reuses their memory: a pass in pieces needs no more than one piece.
  /// Throws `ShapeError` for a range outside the array, `FormatError` if the file has been written
  /// to since it was opened, and `OutOfMemoryError`.
  const void* read(std::int64_t first, std::int64_t count, Order order = Order::c);

  /// Reads all elements. Throws `TypeError` unless they are of type `T`.
  template <Element T>
  std::span<const T> values(Order order = Order::c) {
    require_type(element_type_of<T>);
    return {static_cast<const T*>(read(0, size(), order)), static_cast<std::size_t>(size())};
  }

 private:
  void require_type(ElementType wanted) const;
  std::span<char> allocate(std::size_t bytes);

  InputFile file_;
  detail::NpyHeader header_;
  std::vector<Kokkos::complex<double>> buffer_;  ///< Aligned for every element type.
  std::string_view in_use_;
};

/// Writes an array in host memory, contiguous in `order`, through an `OutputFile`. Throws
/// `FileError`, `ShapeError` for a negative or overflowing shape, and `LimitError`.
void write_npy(const std::filesystem::path& path, ElementType type,
               std::span<const std::int64_t> shape, const void* data, Order order = Order::c);

/// The same, into an open file, which it commits.
void write_npy(OutputFile& file, ElementType type, std::span<const std::int64_t> shape,
               const void* data, Order order = Order::c);

/// Writes a View of any layout, in memory that `exec` reaches, after the work queued on `exec`.
/// Fences `exec`. Only a View that is strided, or that the host cannot reach, is copied.
template <class Exec, class View>
  requires Kokkos::is_execution_space_v<Exec> && Kokkos::is_view_v<View> &&
           Element<typename View::value_type>
void write_npy(const Exec& exec, const std::filesystem::path& path, const View& view) {
  using Layout = typename View::array_layout;
  using Memory = typename View::memory_space;
  static_assert(Kokkos::SpaceAccessibility<Exec, Memory>::accessible,
                "facet::io::write_npy: the execution space cannot reach the View's memory");
  constexpr bool is_fortran = std::same_as<Layout, Kokkos::LayoutLeft>;
  constexpr Order order = is_fortran ? Order::fortran : Order::c;
  using Packed = std::conditional_t<is_fortran, Kokkos::LayoutLeft, Kokkos::LayoutRight>;

  std::array<std::int64_t, View::rank> shape{};
  std::array<std::int64_t, View::rank> strides{};
  if constexpr (View::rank() > 0) {
    for (std::size_t axis = 0; axis != shape.size(); ++axis) {
      shape[axis] = static_cast<std::int64_t>(view.extent(axis));
      strides[axis] = static_cast<std::int64_t>(view.stride(axis));
    }
  }

  using Value = typename View::non_const_value_type;
  const Value* data = view.data();
  Kokkos::View<Value*, Memory> packed;
  if (!std::same_as<Layout, Packed> || view.span() != view.size()) {
    packed = facet::detail::allocate<decltype(packed)>(exec, "io::packed", view.size());
    if constexpr (facet::detail::runs_on_host<Exec>) {
      // Kokkos's copy between host Views would abort inside an OpenMP region.
      facet::detail::fence(exec, "facet::io::write_npy");
      detail::pack(element_type_of<Value>, shape, strides, data, packed.data(), order);
    } else {
      Packed layout;
      std::ranges::copy(shape, layout.dimension);
      using Shaped = Kokkos::View<typename View::non_const_data_type, Packed, Memory>;
      Kokkos::deep_copy(exec, Shaped(packed.data(), layout), view);
    }
    data = packed.data();
  }
  Kokkos::View<Value*, Kokkos::HostSpace> host;
  if constexpr (!Kokkos::SpaceAccessibility<Kokkos::HostSpace, Memory>::accessible) {
    host = facet::detail::allocate<decltype(host)>(exec, "io::host", view.size());
    Kokkos::deep_copy(exec, host, Kokkos::View<const Value*, Memory>(data, view.size()));
    data = host.data();
  }
  exec.fence("facet::io::write_npy");
  write_npy(path, element_type_of<Value>, shape, data, order);
}

}  // namespace facet::io
