#pragma once

#include <facet/ops/call.hpp>
#include <facet/ops/histogram.hpp>
#include <facet/ops/program.hpp>
#include <facet/ops/table.hpp>

#include <cstdint>
#include <string_view>
#include <vector>

#include "expression/bytecode.hpp"

// What the built-in kernels share.
namespace facet::detail {

/// Adds a kernel for CPUs and for GPUs.
void add_everywhere(Table& table, std::string_view operation, Kernel kernel);

void add_elementwise(Table& table);
void add_histograms(Table& table);
void add_sparse(Table& table);

/// The call's attribute, or a default one if the call has none.
template <class T>
const T& attribute_of(const Call& call) {
  static const T usual{};
  const T* given = call.attribute<T>();
  return given != nullptr ? *given : usual;
}

/// The call's inputs, which must be what the program takes. Throws `ValueError` and `TypeError`.
ShortList<const Array*, limits::program_arrays> inputs_for(const Call& call,
                                                           const Program* program);

/// Queues a program whose outputs share no memory with its inputs.
void run_program(Call& call, const Program& program, Arrays inputs, Arrays outputs);

/// The number of elements that pass the program's filter. It blocks.
std::int64_t count_selected(Call& call, const Program& program, Arrays inputs);

/// Queues a copy into `to`, with a cast to its type.
void store(Call& call, const Array& to, const Array& from);

/// An empty histogram in the call's scratch memory.
AnyHistogram scratch_histogram(Call& call, std::vector<Axis> axes, ElementType sum);

/// Throws `TypeError` unless `result` is a `ResultOf` the type `sum`.
void check_result(ElementType result, ElementType sum);

}  // namespace facet::detail
