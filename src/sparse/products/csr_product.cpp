#include <array>
#include <cstdint>

#include "csr_kernels.hpp"
#include "sparse/loops.hpp"

namespace facet::sparse::detail {
namespace {

/// The host's kernels, each for one thread's share of the rows. See `Csr::has_fast_path`.
template <class Value, class Index, bool FastPath>
class HostRows {
 public:
  // Each kernel copies the operands, so that the compiler can tell that no store changes them.

  [[gnu::flatten]] static void multiply(const Csr<Value>& csr, int64_t first_row,
                                        int64_t last_row) {
    const HostRows own(csr);
    if (csr.operands.vectors > 1) return own.times_vectors(first_row, last_row);
    const int64_t step = FastPath ? 1 : own.operands_.x.step;
    own.for_each_row(first_row, last_row, [&](int64_t row, int64_t first, int64_t last) {
      own.operands_.store(row, 0, own.sum(first, last, own.operands_.x.data, step));
    });
  }

  /// Adds the transposed product to y, after `scale`. Unless it has all rows, it adds atomically.
  [[gnu::flatten]] static void scatter(const Csr<Value>& csr, int64_t first_row, int64_t last_row) {
    const HostRows own(csr);
    const auto add = [](Scalar& y, Scalar term) { y += term; };
    if (last_row - first_row < csr.rows) {
      own.template scatter_rows<false>(first_row, last_row,
                                       [](Scalar& y, Scalar term) { add_atomically(y, term); });
    } else if (csr.operands.vectors == 1 && csr.operands.y.step == 1) {
      own.template scatter_rows<true>(first_row, last_row, add);
    } else {
      own.template scatter_rows<false>(first_row, last_row, add);
    }
  }

 private:
  using Scalar = ScalarOf<Value>;
  static constexpr bool is_real = !facet::detail::is_complex<Scalar>;

  explicit HostRows(const Csr<Value>& csr)
      : values_(csr.values),
        columns_(&csr.columns.template at<Index>(0)),
        pointers_(csr.pointers),
        operands_(csr.operands),
        long_rows_(csr.mean_row() >= 12) {}

  template <class Body>
  void for_each_row(int64_t row, int64_t last_row, const Body& body) const {
    for (int64_t first = pointers_.index(row); row < last_row; ++row) {
      const int64_t last = pointers_.index(row + 1);
      body(row, first, last);
      first = last;
    }
  }

  /// Long rows use four sums, because an addition must wait for the previous one to the same sum.
  /// Short rows use one: the processor overlaps them anyway, and would mispredict a second loop.
  Scalar sum(int64_t k, int64_t last, const Scalar* x, int64_t step) const {
    const auto term = [&](int64_t i) { return widen(values_[i]) * x[columns_[i] * step]; };
    std::array<Scalar, 4> sums{};
    for (; long_rows_ && k + 4 <= last; k += 4) {
      for (int way = 0; way < 4; ++way) sums[way] += term(k + way);
    }
    for (; k < last; ++k) sums[0] += term(k);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  /// Finishes a row for `Width` vectors from `vector` on, and returns the next vector.
  template <int Width>
  int64_t finish(int64_t row, int64_t first, int64_t last, int64_t vector) const {
    const int64_t vector_step = FastPath ? 1 : operands_.x.vector_step;
    std::array<Scalar, Width> sums{};
    for (int64_t k = first; k < last; ++k) {
      const Scalar value = widen(values_[k]);
      const Scalar* const x =
          operands_.x.data + columns_[k] * operands_.x.step + vector * vector_step;
      if constexpr (FastPath && is_real) {
        FACET_SIMD()  // Else GCC vectorises the outer loop, with gathers.
        for (int v = 0; v < Width; ++v) sums[v] += value * x[v];
      } else {
        for (int v = 0; v < Width; ++v) sums[v] += value * x[v * vector_step];
      }
    }
    for (int v = 0; v < Width; ++v) operands_.store(row, vector + v, sums[v]);
    return vector + Width;
  }

  void times_vectors(int64_t first_row, int64_t last_row) const {
    const int64_t vectors = operands_.vectors;
    for_each_row(first_row, last_row, [&](int64_t row, int64_t first, int64_t last) {
      int64_t vector = 0;
      if constexpr (FastPath && is_real) {
        while (vectors - vector >= 16) vector = finish<16>(row, first, last, vector);
        if (vectors - vector >= 8) vector = finish<8>(row, first, last, vector);
        if (vectors - vector == 7) vector = finish<7>(row, first, last, vector);
        if (vectors - vector == 6) vector = finish<6>(row, first, last, vector);
        if (vectors - vector == 5) vector = finish<5>(row, first, last, vector);
        if (vectors - vector == 3) vector = finish<3>(row, first, last, vector);
        if (vectors - vector == 2) vector = finish<2>(row, first, last, vector);
      }
      while (vectors - vector >= 4) vector = finish<4>(row, first, last, vector);
      for (; vector < vectors; ++vector) {
        operands_.store(row, vector, sum(first, last, &operands_.x(0, vector), operands_.x.step));
      }
    });
  }

  template <bool OneContiguousVector, class Add>
  void scatter_rows(int64_t first_row, int64_t last_row, const Add& add) const {
    const int64_t vectors = OneContiguousVector ? 1 : operands_.vectors;
    const int64_t step = OneContiguousVector ? 1 : operands_.y.step;
    for_each_row(first_row, last_row, [&](int64_t row, int64_t first, int64_t last) {
      for (int64_t vector = 0; vector < vectors; ++vector) {
        const Scalar x = operands_.alpha * operands_.x(row, vector);
        Scalar* const y = &operands_.y(0, vector);
        int64_t k = first;
        for (; k + 4 <= last; k += 4) {
          for (int way = 0; way < 4; ++way)
            add(y[columns_[k + way] * step], widen(values_[k + way]) * x);
        }
        for (; k < last; ++k) add(y[columns_[k] * step], widen(values_[k]) * x);
      }
    });
  }

  const Value* values_;
  const Index* columns_;
  Elements pointers_;
  Operands<Scalar> operands_;
  bool long_rows_;
};

template <class Value>
void multiply_on_host(const Instance& host, const Csr<Value>& csr, bool transposed) {
  auto kernel =
      visit_in(IndexTypes{}, csr.columns.type, [&]<class Index>(std::type_identity<Index>) {
        using Rows = HostRows<Value, Index, false>;
        return transposed ? &Rows::scatter : &Rows::multiply;
      });
  if (!transposed && csr.has_fast_path()) kernel = &HostRows<Value, std::int32_t, true>::multiply;
  const int64_t vectors = csr.operands.vectors;
  for_each_share(
      host, csr_label, csr.rows,
      [&](int64_t row) { return (csr.pointers.index(row) + row) * vectors; },
      [&](int64_t first, int64_t last) { kernel(csr, first, last); }, grain);
}

template <class Value>
void multiply_csr(const Instance& instance, const Matrix& matrix, const Product& product) {
  const Csr<Value> csr(matrix, product);
  if (product.transposed) scale(instance, product);
  by_kind(
      instance,
      [&](const auto& gpu) {
        multiply_in_lanes(gpu, limits_of(instance).lanes, csr, product.transposed);
      },
      [&] { multiply_on_host(instance, csr, product.transposed); });
}

}  // namespace

Multiplier csr_multiplier(const Matrix& matrix) {
  const auto multiply =
      visit_in(ValueTypes{}, matrix.descriptor().type(),
               []<class Value>(std::type_identity<Value>) { return &multiply_csr<Value>; });
  return [=](const Instance& on, const Product& product) { multiply(on, matrix, product); };
}

}  // namespace facet::sparse::detail
