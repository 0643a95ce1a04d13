#include <algorithm>
#include <cstdint>

#include "slice_sums.hpp"

namespace facet::sparse::detail {
namespace {

/// The kernels of the form `short_offsets`, in which segment i is the whole of row i.
template <class Value, int Width>
struct MultiplyRows {
  using Scalar = ScalarOf<Value>;

  SliceSums<Value, std::uint16_t> sliced;

  /// On a GPU, each thread reads its row once for every `Width` vectors. A width of 1 serves only
  /// products with one vector.
  KOKKOS_FUNCTION void operator()(int64_t row) const {
    const Operands<Scalar>& operands = sliced.operands;
    const auto lanes = static_cast<unsigned>(sliced.gpu_lanes());
    const auto segment = static_cast<unsigned>(row);
    const int64_t vectors = Width == 1 ? 1 : operands.vectors;
    for (int64_t vector = 0; vector < vectors; vector += Width) {
      const auto sums = sliced.template sum_lane<4, Width>(
          segment / lanes, static_cast<int>(segment % lanes), vector);
      FACET_UNROLL
      for (int v = 0; v < Width; ++v) {
        if (vector + v < vectors) operands.store(row, vector + v, sums[v]);
      }
    }
  }

  template <bool Contiguous>
  void on_host(int64_t slice) const {
    const Operands<Scalar>& operands = sliced.operands;
    const int64_t row = slice * host_lanes;
    const int64_t lanes = std::min<int64_t>(host_lanes, sliced.segments - row);
    for (int64_t vector = 0; vector < operands.vectors; ++vector) {
      Scalar sums[host_lanes];
      sliced.template sum_slice<Contiguous>(slice, vector, sums);
      if (operands.y.step == 1 && operands.beta == Scalar() && lanes == host_lanes) {
        Scalar* const y = &operands.y(row, vector);
        for (int lane = 0; lane < host_lanes; ++lane) y[lane] = operands.alpha * sums[lane];
      } else {
        for (int lane = 0; lane < lanes; ++lane) operands.store(row + lane, vector, sums[lane]);
      }
    }
  }
};

template <class Value>
void multiply_slices(const Instance& instance, const SlicedEll& slices, const Product& product) {
  constexpr const char* label = "facet::sparse::multiply_slices";
  const SliceSums<Value, std::uint16_t> sliced(slices, Operands<ScalarOf<Value>>(product));
  if (is_host(instance)) {
    sliced.for_each_slice(instance, label, 1, MultiplyRows<Value, 1>{sliced});
  } else if (sliced.operands.vectors == 1) {
    for_each_on_gpu(instance, label, slices.segments, MultiplyRows<Value, 1>{sliced});
  } else {
    for_each_on_gpu(instance, label, slices.segments, MultiplyRows<Value, 4>{sliced});
  }
}

}  // namespace

Multiplier sliced_multiplier(const SlicedEll& slices) {
  const auto multiply =
      visit_in(ValueTypes{}, slices.values.elements.type,
               []<class Value>(std::type_identity<Value>) { return &multiply_slices<Value>; });
  return [=](const Instance& on, const Product& product) { multiply(on, slices, product); };
}

}  // namespace facet::sparse::detail
