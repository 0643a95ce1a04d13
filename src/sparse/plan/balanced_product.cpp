#include <cstddef>
#include <cstdint>

#include "balanced_kernel.hpp"

namespace facet::sparse::detail {
namespace {

template <class Scalar>
struct OrderElements {
  Strided<const Scalar> x;
  const std::int32_t* order;
  Scalar* ordered;

  KOKKOS_FUNCTION void operator()(int64_t i) const { ordered[i] = x(order[i], 0); }
};

template <class Value>
void multiply_balanced(const Instance& instance, const BalancedMatrix& balanced,
                       const Product& product, std::byte* workspace) {
  using Scalar = ScalarOf<Value>;
  const WorkspaceLayout layout = balanced.workspace();
  const Balancing& choices = balanced.choices;
  const Operands<Scalar> all(product);
  for (int64_t vector = 0; vector < all.vectors; ++vector) {
    Operands<Scalar> one = all.only(vector);
    if (balanced.order.count > 0) {
      auto* const ordered = reinterpret_cast<Scalar*>(workspace + layout.ordered_x);
      for_each(instance, balanced_product_label, balanced.order.count,
               OrderElements<Scalar>{one.x, balanced.order.data, ordered}, grain);
      one.x.data = ordered;
      one.x.step = 1;
    }
    for (const ColumnPanel& panel : balanced.panels) {
      const MultiplyPanel<Value> multiply(panel, one, workspace, layout);
      by_kind(
          instance,
          [&](const auto& gpu) { multiply_in_lanes(gpu, multiply, choices.high_occupancy); },
          [&] {
            multiply.sliced.for_each_slice(instance, balanced_product_label,
                                           choices.shares_per_thread, multiply);
          });
      one.beta = 1;
    }
  }
}

}  // namespace

Multiplier balanced_multiplier(const Instance& instance, const BalancedMatrix& balanced) {
  const auto multiply =
      visit_in(ValueTypes{}, balanced.value_type(),
               []<class Value>(std::type_identity<Value>) { return &multiply_balanced<Value>; });
  const WorkspaceLayout layout = balanced.workspace();
  return with_workspace(instance, {.bytes = layout.bytes, .zero_bytes = layout.partials},
                        [=](const Instance& on, const Product& product, std::byte* workspace) {
                          multiply(on, balanced, product, workspace);
                        });
}

}  // namespace facet::sparse::detail
