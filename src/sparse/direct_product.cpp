#include <array>

#include "elements.hpp"
#include "sums.hpp"

/// Products on the buffers of CSR and COO matrices, for what Kokkos Kernels does not take.
namespace facet::sparse::detail {
namespace {

template <class Value>
struct Csr {
  using Scalar = ScalarOf<Value>;

  const Value* values;
  Elements columns;
  Elements pointers;
  Operands<Scalar> operands;

  Csr(const Matrix& matrix, const Product& product)
      : values(static_cast<const Value*>(matrix.handle(0))),
        columns(elements_of(matrix, 1)),
        pointers(elements_of(matrix, 2)),
        operands(product) {}
};

/// Keeps four sums in flight, since each addition waits for the last one to the same sum.
template <class Value, class Index>
void multiply_rows_on_host(const Csr<Value> csr, int64_t first_row, int64_t last_row) {
  using Scalar = ScalarOf<Value>;
  constexpr int ways = 4;
  const auto* const columns = &csr.columns.template at<Index>(0);
  const auto term = [&](int64_t k, int64_t vector) {
    return widen(csr.values[k]) * csr.operands.x(columns[k], vector);
  };
  for (int64_t row = first_row; row < last_row; ++row) {
    const int64_t first = csr.pointers.index(row);
    const int64_t last = csr.pointers.index(row + 1);
    int64_t vector = 0;
    for (; vector + ways <= csr.operands.vectors; vector += ways) {
      std::array<Scalar, ways> sums{};
      for (int64_t k = first; k < last; ++k) {
        for (int way = 0; way < ways; ++way) sums[way] += term(k, vector + way);
      }
      for (int way = 0; way < ways; ++way) csr.operands.store(row, vector + way, sums[way]);
    }
    for (; vector < csr.operands.vectors; ++vector) {
      std::array<Scalar, ways> sums{};
      int64_t k = first;
      for (; k + ways <= last; k += ways) {
        for (int way = 0; way < ways; ++way) sums[way] += term(k + way, vector);
      }
      for (; k < last; ++k) sums[0] += term(k, vector);
      csr.operands.store(row, vector, (sums[0] + sums[1]) + (sums[2] + sums[3]));
    }
  }
}

template <class Value>
struct RowSums : Csr<Value> {
  using Scalar = ScalarOf<Value>;

  KOKKOS_FUNCTION Sum operator()(int64_t i) const {
    const int64_t row = i / this->operands.vectors;
    return {row, i % this->operands.vectors, this->pointers.index(row),
            this->pointers.index(row + 1)};
  }
  [[nodiscard]] KOKKOS_FUNCTION Scalar term(const Sum& sum, int64_t k) const {
    return widen(this->values[k]) * this->operands.x(this->columns.index(k), sum.vector);
  }
  KOKKOS_FUNCTION void finish(const Sum& sum, Scalar total) const {
    this->operands.store(sum.row, sum.vector, total);
  }
};

template <class Value>
struct ScatterRow : Csr<Value> {
  KOKKOS_FUNCTION void operator()(int64_t row) const {
    for (int64_t k = this->pointers.index(row); k < this->pointers.index(row + 1); ++k) {
      for (int64_t vector = 0; vector < this->operands.vectors; ++vector) {
        this->operands.add(this->columns.index(k), vector,
                           widen(this->values[k]) * this->operands.x(row, vector));
      }
    }
  }
};

template <class Value>
void multiply_csr(const Instance& instance, const Matrix& matrix, const Product& product) {
  constexpr const char* label = "facet::sparse::multiply_csr";
  const Csr<Value> csr(matrix, product);
  const int64_t per_row = divide_up(matrix.entries(), matrix.rows());
  if (product.transposed) {
    scale(instance, product);
    for_each(instance, label, matrix.rows(), ScatterRow<Value>{csr}, per_row);
  } else if (is_host(instance)) {
    const auto rows =
        visit_in(IndexTypes{}, csr.columns.type, []<class Index>(std::type_identity<Index>) {
          return &multiply_rows_on_host<Value, Index>;
        });
    for_each_stretch(
        instance, label, matrix.rows(), [&](int64_t row) { return csr.pointers.index(row) + row; },
        [&](int64_t first, int64_t last) { rows(csr, first, last); });
  } else {
    sum_on_gpu(instance, label, matrix.rows() * csr.operands.vectors, per_row, RowSums<Value>{csr});
  }
}

/// Sums each run of entries for one element of y, so that sorted entries need few atomics.
template <class Value>
struct ScatterChunk {
  Chunks chunks;
  const Value* values;
  Elements in_y;
  Elements in_x;
  Operands<ScalarOf<Value>> operands;

  KOKKOS_FUNCTION void operator()(int64_t chunk) const {
    const int64_t last = chunks.last(chunk);
    for (int64_t vector = 0; vector < operands.vectors; ++vector) {
      for (int64_t k = chunks.first(chunk); k < last;) {
        const int64_t i = in_y.index(k);
        ScalarOf<Value> sum{};
        do {
          sum += widen(values[k]) * operands.x(in_x.index(k), vector);
        } while (++k < last && in_y.index(k) == i);
        operands.add(i, vector, sum);
      }
    }
  }
};

template <class Value>
void multiply_coo(const Instance& instance, const Matrix& matrix, const Product& product) {
  const ScatterChunk<Value> scatter{
      Chunks(instance, matrix.entries()), static_cast<const Value*>(matrix.handle(0)),
      elements_of(matrix, product.transposed ? 2 : 1),
      elements_of(matrix, product.transposed ? 1 : 2), Operands<ScalarOf<Value>>(product)};
  scale(instance, product);
  for_each(instance, "facet::sparse::multiply_coo", scatter.chunks.count, scatter,
           scatter.chunks.length);
}

bool suits_kokkos_kernels(const Descriptor& descriptor) {
  return descriptor.encoding() == Encoding::csr && descriptor.entries() > 0 &&
         descriptor.type(1) == ElementType::i32 && descriptor.type(2) == ElementType::i32 &&
         holds(ElementType::i32, std::max(descriptor.rows(), descriptor.columns()));
}

}  // namespace

Multiplier direct_multiplier(const Instance& instance, const Matrix& matrix, bool reused) {
  const Descriptor& descriptor = matrix.descriptor();
  if (descriptor.encoding() == Encoding::packed) return packed_multiplier(instance, matrix);
  if (descriptor.encoding() == Encoding::dense) {
    throw TypeError(message("products need a sparse matrix; convert the ", to_string(descriptor)));
  }
  return visit_in(ValueTypes{}, descriptor.type(), [&]<class Value>(std::type_identity<Value>) {
    const auto own =
        descriptor.encoding() == Encoding::csr ? &multiply_csr<Value> : &multiply_coo<Value>;
    Multiplier multiplier = [own, matrix](const Instance& on, const Product& product) {
      own(on, matrix, product);
    };
    if (!suits_kokkos_kernels(descriptor)) return multiplier;
    if constexpr (std::floating_point<Value>) {
      multiplier = through_kokkos_kernels<Value, 2>(instance, matrix, reused, multiplier);
    }
    if constexpr (!std::same_as<Value, Float16>) {
      multiplier = through_kokkos_kernels<Value, 1>(instance, matrix, reused, multiplier);
    }
    return multiplier;
  });
}

}  // namespace facet::sparse::detail
