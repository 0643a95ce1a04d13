#include <facet/exec/backend/intrinsics.hpp>

#include <array>
#include <utility>

#include "expression/elements.hpp"
#include "expression/fold.hpp"
#include "expression/machines.hpp"

namespace facet::detail {
namespace {

template <int Index>
void apply_to_block(void* result, const void* a, const void* b, const void* c, int count) {
  using Is = Typed<Index>;
  using Operand = typename Is::Operand;
  auto* out = static_cast<typename Is::Result*>(result);
  const auto* first = static_cast<const typename Is::First*>(a);
  const auto* second = static_cast<const Operand*>(Is::arity > 1 ? b : a);
  const auto* third = static_cast<const Operand*>(Is::arity > 2 ? c : a);
  if constexpr (Is::is_long || IsComplex<Operand>) {
    for (int i = 0; i < count; ++i) out[i] = Is::apply(first[i], second[i], third[i]);
  } else {
    FACET_SIMD()
    for (int i = 0; i < count; ++i) out[i] = Is::apply(first[i], second[i], third[i]);
  }
}

/// Independent lanes hide the latency of each join, and a sum per block keeps the error small.
template <int Case>
void fold_block(Bits128& partial, const void* elements, int count) {
  using Is = FoldCase<Case>;
  using Partial = typename Is::Partial;
  using Lane = std::conditional_t<Is::opcode == Opcode::add, Partial, typename Is::Element>;
  constexpr int lanes = IsComplex<Lane> ? 2 : 128 / sizeof(Lane);
  const auto* values = static_cast<const typename Is::Element*>(elements);
  Lane total = neutral<Is::opcode, Lane>();
  int i = 0;
  if constexpr (!std::integral<Lane>) {  // For integers, the compiler may make lanes by itself.
    Lane lane[lanes];
    for (Lane& one : lane) one = total;
    for (; i + lanes <= count; i += lanes) {
      FACET_SIMD()
      for (int k = 0; k < lanes; ++k) {
        lane[k] = joined<Is::opcode>(lane[k], convert<Lane>(values[i + k]));
      }
    }
    for (int half = lanes / 2; half > 0; half /= 2) {
      for (int k = 0; k < half; ++k) lane[k] = joined<Is::opcode>(lane[k], lane[k + half]);
    }
    total = lane[0];
  }
  for (; i < count; ++i) total = joined<Is::opcode>(total, convert<Lane>(values[i]));
  partial =
      to_word<Bits128>(joined<Is::opcode>(from_word<Partial>(partial), convert<Partial>(total)));
}

template <int Case>
constexpr BlockFold fold_of() {
  BlockFold fold = nullptr;
  if constexpr (FoldCase<Case>::occurs) fold = &fold_block<Case>;
  return fold;
}

template <int... Index>
constexpr auto all_routines(std::integer_sequence<int, Index...> /*indices*/) {
  return std::array<BlockRoutine, sizeof...(Index)>{&apply_to_block<Index>...};
}

template <int... Case>
constexpr auto all_folds(std::integer_sequence<int, Case...> /*cases*/) {
  return std::array<BlockFold, sizeof...(Case)>{fold_of<Case>()...};
}

}  // namespace

BlockRoutine block_routine(int routine) {
  static constexpr auto table = all_routines(std::make_integer_sequence<int, routines.size>{});
  return table[static_cast<std::size_t>(routine)];
}

BlockFold block_fold(int fold_case) {
  static constexpr auto table = all_folds(std::make_integer_sequence<int, fold_cases>{});
  return table[static_cast<std::size_t>(fold_case)];
}

}  // namespace facet::detail
