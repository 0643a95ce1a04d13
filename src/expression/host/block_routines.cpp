#include <facet/exec/backend/intrinsics.hpp>

#include <array>
#include <utility>

#include "block_evaluator.hpp"
#include "expression/reducer.hpp"
#include "expression/routines.hpp"

namespace facet::detail {
namespace {

template <int Index>
void apply_to_block(void* result, const void* a, const void* b, const void* c, int count) {
  using R = Routine<Index>;
  using Operand = typename R::Operand;
  auto* out = static_cast<typename R::Result*>(result);
  const auto* first = static_cast<const typename R::First*>(a);
  const auto* second = static_cast<const Operand*>(R::arity > 1 ? b : a);
  const auto* third = static_cast<const Operand*>(R::arity > 2 ? c : a);
  if constexpr (R::is_slow || IsComplex<Operand>) {
    for (int i = 0; i < count; ++i) out[i] = R::apply(first[i], second[i], third[i]);
  } else {
    FACET_SIMD()
    for (int i = 0; i < count; ++i) out[i] = R::apply(first[i], second[i], third[i]);
  }
}

/// Independent SIMD lanes hide the latency of each join. Each block is summed on its own first,
/// which keeps the rounding error small.
template <int Case>
void reduce_block(Bits128& partial, const void* elements, int count) {
  using R = ReductionCase<Case>;
  using Partial = typename R::Partial;
  using Lane = std::conditional_t<R::opcode == Opcode::add, Partial, typename R::Element>;
  constexpr int lanes = IsComplex<Lane> ? 2 : 128 / sizeof(Lane);
  const auto* values = static_cast<const typename R::Element*>(elements);
  Lane total = identity<R::opcode, Lane>();
  int i = 0;
  if constexpr (!std::integral<Lane>) {  // The compiler vectorises integer loops by itself.
    Lane lane[lanes];
    for (Lane& one : lane) one = total;
    for (; i + lanes <= count; i += lanes) {
      FACET_SIMD()
      for (int k = 0; k < lanes; ++k) {
        lane[k] = joined<R::opcode>(lane[k], convert<Lane>(values[i + k]));
      }
    }
    for (int half = lanes / 2; half > 0; half /= 2) {
      for (int k = 0; k < half; ++k) lane[k] = joined<R::opcode>(lane[k], lane[k + half]);
    }
    total = lane[0];
  }
  for (; i < count; ++i) total = joined<R::opcode>(total, convert<Lane>(values[i]));
  partial =
      to_word<Bits128>(joined<R::opcode>(from_word<Partial>(partial), convert<Partial>(total)));
}

template <int Case>
constexpr BlockReduction reduction_of() {
  BlockReduction reducer = nullptr;
  if constexpr (ReductionCase<Case>::occurs) reducer = &reduce_block<Case>;
  return reducer;
}

template <int... Index>
constexpr auto all_routines(std::integer_sequence<int, Index...> /*indices*/) {
  return std::array<BlockRoutine, sizeof...(Index)>{&apply_to_block<Index>...};
}

template <int... Case>
constexpr auto all_reductions(std::integer_sequence<int, Case...> /*cases*/) {
  return std::array<BlockReduction, sizeof...(Case)>{reduction_of<Case>()...};
}

}  // namespace

BlockRoutine block_routine(int routine) {
  static constexpr auto table = all_routines(std::make_integer_sequence<int, routines.size>{});
  return table[static_cast<std::size_t>(routine)];
}

BlockReduction block_reduction(int reduction_case) {
  static constexpr auto table = all_reductions(std::make_integer_sequence<int, reduction_cases>{});
  return table[static_cast<std::size_t>(reduction_case)];
}

}  // namespace facet::detail
