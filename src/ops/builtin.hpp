#pragma once

#include <facet/ops/call.hpp>
#include <facet/ops/program.hpp>
#include <facet/ops/table.hpp>

#include <string_view>

#include "code.hpp"

// What the built-in kernels share.
namespace facet::detail {

/// Adds a kernel for CPUs and for GPUs.
void add_everywhere(Table& table, std::string_view operation, Kernel kernel);

void add_elementwise(Table& table);
void add_histograms(Table& table);
void add_sparse(Table& table);

/// Queues a program that has one output, which is apart from its inputs.
void run(Call& call, const Program& program, Arrays inputs, const Array& output);

/// Queues a copy into `to`, with a cast to its type.
void store(Call& call, const Array& to, const Array& from);

}  // namespace facet::detail
