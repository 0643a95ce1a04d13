#pragma once

#include <facet/core/limits.hpp>
#include <facet/device/backend/spaces.hpp>
#include <facet/histogram/detail/sample.hpp>

#include <Kokkos_Core.hpp>
#include <array>
#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <ranges>
#include <span>

namespace facet {

/// A View of `Rank` dimensions with samples or weights, in memory that `Exec` reaches. It may be
/// strided, const, unmanaged or unaligned.
template <class View, class Exec, int Rank = 1>
concept SampleView =
    Kokkos::is_view_v<View> && (View::rank() == Rank) && Sample<typename View::value_type> &&
    Reaches<Exec, typename View::memory_space>;

/// Samples or weights in `Memory` whose element type is known only at run time. It owns nothing.
template <MemorySpace Memory>
class Column {
 public:
  using memory_space = Memory;  // NOLINT(readability-identifier-naming): as Kokkos spells it

  /// `size` elements of `type`, `stride` elements apart.
  Column(const void* data, ElementType type, std::int64_t size, std::int64_t stride = 1)
      : raw_{data, size, stride, detail::sample_type(type)} {}

  template <class View>
    requires SampleView<View, typename Memory::execution_space> &&
             std::same_as<typename View::memory_space, Memory>
  Column(const View& view)
      : raw_{view.data(), static_cast<std::int64_t>(view.extent(0)),
             static_cast<std::int64_t>(view.stride(0)),
             detail::sample_type<typename View::value_type>()} {}

  [[nodiscard]] const detail::RawColumn& impl_raw() const { return raw_; }

 private:
  detail::RawColumn raw_;
};

/// Stands for a weight that is 1 for every sample, to count beside other weights.
inline constexpr struct Ones {
} ones;

namespace detail {

class ColumnList;

/// The customisation point for a higher layer, whose `Array` declares such an `append_columns`.
template <class T>
concept CustomColumn =
    requires(ColumnList& list, const T& column) { append_columns(list, column); };

template <class T>
concept CustomColumns =
    CustomColumn<T> || (std::ranges::range<T> && CustomColumn<std::ranges::range_value_t<T>>);

}  // namespace detail

/// One column: a View of rank 1 or a `Column`, in memory that `Exec` reaches.
template <class T, class Exec>
concept ColumnOn = SampleView<T, Exec> || (Reaches<Exec, typename T::memory_space> &&
                                           std::same_as<T, Column<typename T::memory_space>>);

/// Any number of columns: one, `ones`, an N × D View, an `Array`, or a range of columns or Arrays.
template <class T, class Exec>
concept ColumnsOn = ColumnOn<T, Exec> || std::same_as<T, Ones> || SampleView<T, Exec, 2> ||
                    (std::ranges::range<T> && ColumnOn<std::ranges::range_value_t<T>, Exec>) ||
                    detail::CustomColumns<T>;

namespace detail {

template <class T>
RawColumn raw_column(const T& column) {
  return Column<typename T::memory_space>(column).impl_raw();
}

/// Orders a fill among the other work on its custom columns.
struct ColumnOrdering {
  virtual ~ColumnOrdering() = default;
  virtual void run(const Instance& exec, const std::function<void()>& fill) const = 0;
};

/// The columns of a call's arguments, in order.
class ColumnList {
 public:
  template <class... Arguments>
  explicit ColumnList(const Arguments&... arguments) {
    (append(arguments), ...);
  }

  [[nodiscard]] std::span<const RawColumn> span() const { return {columns_.data(), size_}; }

  /// Throws `LimitError` for more columns than any histogram takes.
  void push(const RawColumn& column);

  std::unique_ptr<ColumnOrdering> ordering;  ///< Null unless `append_columns` has set it.

 private:
  template <class T>
  void append(const T& argument) {
    if constexpr (std::same_as<T, Ones>) {
      push({.size = columns_[0].size, .type = sample_type(ElementType::i8), .constant = 1});
    } else if constexpr (CustomColumn<T>) {
      append_columns(*this, argument);
    } else if constexpr (requires { requires Kokkos::is_view_v<T> && T::rank() == 2; }) {
      for (std::size_t d = 0; d < argument.extent(1); ++d) {
        push({argument.size() == 0 ? argument.data() : argument.data() + d * argument.stride(1),
              static_cast<std::int64_t>(argument.extent(0)),
              static_cast<std::int64_t>(argument.stride(0)),
              sample_type<typename T::value_type>()});
      }
    } else if constexpr (requires { typename T::memory_space; }) {
      push(raw_column(argument));
    } else {
      for (const auto& column : argument) append(column);
    }
  }

  std::array<RawColumn, limits::rank + limits::weights> columns_;
  std::size_t size_ = 0;
};

}  // namespace detail
}  // namespace facet
