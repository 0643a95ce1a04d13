#pragma once

#include <facet/array/buffer.hpp>
#include <facet/sparse/matrix.hpp>

#include <Kokkos_Core.hpp>
#include <cstddef>

#include "sparse/types.hpp"

namespace facet::sparse::detail {

/// A kernel's view of elements whose type is known at run time. Choosing the type per element costs
/// a branch that always goes the same way, and saves compiling each conversion for 80 sets of
/// types.
struct Elements {
  std::byte* data = nullptr;
  int stride = 0;  ///< In bytes.
  ElementType type = ElementType::i32;

  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T& at(int64_t i) const {
    return *reinterpret_cast<T*>(data + i * stride);
  }

  /// Reads an element of a signed integer type.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int64_t index(int64_t i) const {
    if (type == ElementType::i32) return at<std::int32_t>(i);
    if (type == ElementType::i64) return at<int64_t>(i);
    return type == ElementType::i16 ? at<std::int16_t>(i) : at<std::int8_t>(i);
  }

  KOKKOS_FORCEINLINE_FUNCTION void set_index(int64_t i, int64_t index) const {
    if (type == ElementType::i32) {
      at<std::int32_t>(i) = static_cast<std::int32_t>(index);
    } else if (type == ElementType::i64) {
      at<int64_t>(i) = index;
    } else if (type == ElementType::i16) {
      at<std::int16_t>(i) = static_cast<std::int16_t>(index);
    } else {
      at<std::int8_t>(i) = static_cast<std::int8_t>(index);
    }
  }

  /// Reads an element of any type.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Wide number(int64_t i) const {
    if (type == ElementType::f64) return at<double>(i);
    if (type == ElementType::f32) return static_cast<double>(at<float>(i));
    return any_number(data + i * stride, type, ElementTypes{});
  }

  /// Writes an element of a value type. Returns false if the number overflows that type.
  KOKKOS_FORCEINLINE_FUNCTION bool set_number(int64_t i, Wide number) const {
    if (type == ElementType::f64) {
      at<double>(i) = number.real();
      return true;
    }
    if (type == ElementType::f32) return narrow(at<float>(i), number.real());
    return set_other_number(data + i * stride, type, number);
  }

  /// Copies element k of `from`, which has the same value type.
  KOKKOS_FORCEINLINE_FUNCTION void copy_value(int64_t i, const Elements& from, int64_t k) const {
    if (type == ElementType::f64 || type == ElementType::c64) {
      at<double>(i) = from.at<double>(k);
    } else if (type == ElementType::f32) {
      at<float>(i) = from.at<float>(k);
    } else if (type == ElementType::f16) {
      at<Float16>(i) = from.at<Float16>(k);
    } else {
      at<Wide>(i) = from.at<Wide>(k);
    }
  }

 private:
  template <class T>
  KOKKOS_FUNCTION static Wide widened(const std::byte* address) {
    const T& element = *reinterpret_cast<const T*>(address);
    if constexpr (facet::detail::is_complex<T>) {
      return {element.real(), element.imag()};
    } else {
      return static_cast<double>(element);
    }
  }

  template <class... Types>
  KOKKOS_FUNCTION static Wide any_number(const std::byte* address, ElementType type,
                                         TypeList<Types...> /*list*/) {
    Wide number;
    (void)((type == element_type_of<Types> && (number = widened<Types>(address), true)) || ...);
    return number;
  }

  template <class Real>
  KOKKOS_FUNCTION static bool narrow(Real& to, double from) {
    to = static_cast<Real>(from);
    return !Kokkos::isinf(static_cast<float>(to)) || Kokkos::isinf(from);
  }

  KOKKOS_FUNCTION static bool set_other_number(std::byte* address, ElementType type, Wide number) {
    if (type == ElementType::f16)
      return narrow(*reinterpret_cast<Float16*>(address), number.real());
    if (type == ElementType::c64) {
      auto& to = *reinterpret_cast<Kokkos::complex<float>*>(address);
      const bool real_fits = narrow(to.real(), number.real());
      return narrow(to.imag(), number.imag()) && real_fits;
    }
    *reinterpret_cast<Wide*>(address) = number;
    return true;
  }
};

inline Elements contiguous(void* data, ElementType type) {
  return {static_cast<std::byte*>(data), static_cast<int>(size_of(type)), type};
}

inline Elements elements_of(const Matrix& matrix, int buffer) {
  return contiguous(matrix.handle(buffer), matrix.descriptor().type(buffer));
}

/// `Elements` together with the buffer that keeps them alive.
struct ElementBuffer {
  Buffer buffer;
  Elements elements;
  bool adoptable = false;  ///< Nothing else uses the buffer, so a result may take it over.

  /// The elements are uninitialised.
  static ElementBuffer allocate(const Location& where, const char* label, ElementType type,
                                int64_t count) {
    const Buffer buffer = Buffer::allocate(where, label, count * size_of(type));
    return {buffer, contiguous(buffer.data(), type), true};
  }

  static ElementBuffer of(const Matrix& matrix, int buffer) {
    return {matrix.buffer(buffer), elements_of(matrix, buffer)};
  }

  /// Copies one index to the host, after the work on the buffer's instance.
  [[nodiscard]] int64_t index_on_host(int64_t i) const {
    const auto offset = elements.data - static_cast<std::byte*>(buffer.data());
    const std::size_t size = size_of(elements.type);
    alignas(int64_t) std::byte bytes[sizeof(int64_t)] = {};
    copy_bytes(Buffer(Kokkos::DefaultHostExecutionSpace(), static_cast<void*>(bytes), size),
               buffer.part(offset + i * elements.stride, size));
    return contiguous(bytes, elements.type).index(0);
  }
};

/// What a buffer holds, such as "column indices".
const char* buffer_name(Encoding encoding, int buffer);

/// Throws unless the matrix has all its buffers, within the instance's reach.
void check_usable(const Instance& instance, const Matrix& matrix);

}  // namespace facet::sparse::detail
