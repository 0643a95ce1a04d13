#include <cstddef>
#include <cstdint>

#include "balanced_kernel.hpp"
#include "sparse/products/workspace.hpp"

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
void multiply_balanced(const Instance& instance, const Balanced& balanced, const Product& product,
                       std::byte* work_space) {
  using Scalar = ScalarOf<Value>;
  const WorkSpaceLayout layout = balanced.work_space();
  const Balancing& choices = balanced.choices;
  const Operands<Scalar> all(product);
  for (int64_t vector = 0; vector < all.vectors; ++vector) {
    Operands<Scalar> one = all.only(vector);
    if (balanced.used_columns > 0) {
      auto* const ordered = reinterpret_cast<Scalar*>(work_space + layout.ordered_x);
      for_each(instance, balanced_product_label, balanced.used_columns,
               OrderElements<Scalar>{one.x, balanced.order.data, ordered}, grain);
      one.x.data = ordered;
      one.x.step = 1;
    }
    for (const Panel& panel : balanced.panels) {
      const MultiplyPanel<Value> multiply(panel, one, work_space, layout);
      by_kind(
          instance,
          [&](const auto& gpu) { multiply_in_lanes(gpu, multiply, choices.more_threads); },
          [&] {
            multiply.sliced.for_each_slice(instance, balanced_product_label,
                                           choices.parts_per_thread, multiply);
          });
      one.beta = 1;
    }
  }
}

}  // namespace

Multiplier balanced_multiplier(const Instance& instance, const Balanced& balanced) {
  const auto multiply =
      visit_in(ValueTypes{}, balanced.value_type(),
               []<class Value>(std::type_identity<Value>) { return &multiply_balanced<Value>; });
  const WorkSpaceLayout layout = balanced.work_space();
  return with_work_space(instance, {.bytes = layout.bytes, .zero_bytes = layout.partials},
                         [=](const Instance& on, const Product& product, std::byte* work_space) {
                           multiply(on, balanced, product, work_space);
                         });
}

}  // namespace facet::sparse::detail
