#include "product.hpp"
#include "sparse/formats/elements.hpp"
#include "sparse/loops.hpp"

namespace facet::sparse::detail {
namespace {

/// Sums consecutive entries for the same element of y first, so sorted entries need few atomics.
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
  for_each_chunk(instance, "facet::sparse::multiply_coo", scatter.chunks, scatter);
}

}  // namespace

Multiplier coo_multiplier(const Matrix& matrix) {
  const auto multiply =
      visit_in(ValueTypes{}, matrix.descriptor().type(),
               []<class Value>(std::type_identity<Value>) { return &multiply_coo<Value>; });
  return [=](const Instance& on, const Product& product) { multiply(on, matrix, product); };
}

}  // namespace facet::sparse::detail
