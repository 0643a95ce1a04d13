#pragma once

#include <KokkosSparse_spmv.hpp>
#include <memory>
#include <type_traits>

#include "product.hpp"

namespace facet::sparse::detail {

/// `KokkosSparse::spmv` with a handle, for contiguous vectors of one rank.
template <class Exec, class Value, int Rank>
class KernelsProduct {
 public:
  KernelsProduct(const Matrix& matrix, bool reused)
      : crs_("facet::sparse::crs_matrix", matrix.rows(), matrix.columns(), matrix.entries(),
             buffer<typename Crs::values_type>(matrix, 0),
             buffer<typename Crs::row_map_type>(matrix, 2),
             buffer<typename Crs::index_type>(matrix, 1)),
        handle_(reused ? KokkosSparse::SPMV_DEFAULT : KokkosSparse::SPMV_FAST_SETUP) {}

  /// Returns false, and does nothing, if the vectors are laid out otherwise.
  bool multiply(const Exec& exec, const Product& product) {
    if (!suits(product.x.descriptor) || !suits(product.y.descriptor)) return false;
    const Operands<Value> operands(product);
    KokkosSparse::spmv(exec, &handle_, product.transposed ? "T" : "N", operands.alpha, crs_,
                       view(operands.x.data, product.x.descriptor), operands.beta,
                       view(operands.y.data, product.y.descriptor));
    return true;
  }

 private:
  using Device = typename Exec::device_type;
  using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
  using Crs = KokkosSparse::CrsMatrix<const Value, const int, Device, Unmanaged, const int>;
  template <class T>
  using View = Kokkos::View<std::conditional_t<Rank == 1, T*, T**>, Device, Unmanaged>;

  template <class Part>
  static Part buffer(const Matrix& matrix, int index) {
    return Part(static_cast<typename Part::pointer_type>(matrix.handle(index)),
                matrix.descriptor().size(index) / sizeof(typename Part::value_type));
  }

  static bool suits(const Descriptor& dense) {
    if (dense.columns() == 1) return Rank == 1 && dense.strides().row == 1;
    const bool by_row = std::same_as<typename Exec::array_layout, Kokkos::LayoutRight>;
    return Rank == 2 &&
           dense.strides() == (by_row ? Strides{dense.columns(), 1} : Strides{1, dense.rows()});
  }

  template <class T>
  static View<T> view(T* data, const Descriptor& dense) {
    if constexpr (Rank == 1) {
      return View<T>(data, dense.rows());
    } else {
      return View<T>(data, dense.rows(), dense.columns());
    }
  }

  Crs crs_;
  KokkosSparse::SPMVHandle<Exec, Crs, View<const Value>, View<Value>> handle_;
};

template <class Value, int Rank>
Multiplier through_kokkos_kernels(const Instance& instance, const Matrix& matrix, bool reused,
                                  const Multiplier& otherwise) {
  return std::visit(
      [&]<class Exec>(const Exec&) -> Multiplier {
        const auto kernels = std::make_shared<KernelsProduct<Exec, Value, Rank>>(matrix, reused);
        return [kernels, otherwise](const Instance& on, const Product& product) {
          if (!kernels->multiply(std::get<Exec>(on), product)) otherwise(on, product);
        };
      },
      instance);
}

}  // namespace facet::sparse::detail
