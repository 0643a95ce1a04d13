#include <facet/core/message.hpp>
#include <facet/graph.hpp>
#include <facet/io.hpp>
#ifdef FACET_HAS_SPARSE
#include <facet/io/matrix_market.hpp>
#include <facet/ops/sparse.hpp>
#endif

#include <algorithm>
#include <deque>
#include <filesystem>
#include <iostream>
#include <vector>

#include "commands.hpp"
#include "files.hpp"
#include "io/text.hpp"
#include "job.hpp"
#include "progress.hpp"

namespace facet::cli {
namespace {

using detail::message;

#ifdef FACET_HAS_SPARSE
Value read_matrix(const Instance& instance, const std::string& path) {
  return value_of(io::read_matrix_market(instance, path));
}

void write_matrix(io::OutputFile& file, const Value& value) {
  const sparse::Matrix matrix = matrix_of(value);
  io::write_matrix_market(matrix.location().instance, file, matrix);
}
#else
[[noreturn]] void refuse_matrix(const std::string& path) {
  throw ValueError(
      message(path, ": Matrix Market needs a Facet that was built with Facet::sparse"));
}

Value read_matrix(const Instance& /*instance*/, const std::string& path) { refuse_matrix(path); }
void write_matrix(io::OutputFile& file, const Value& /*value*/) { refuse_matrix(file.path()); }
#endif

void write_array(io::OutputFile& file, Array array) {
  const Kokkos::DefaultHostExecutionSpace host;
  const bool is_packed = array.is_contiguous() || array.is_contiguous(Order::column_major);
  if (!is_packed || !reaches(host, array.location())) array = array.copy_to(host);
  array.wait();
  io::write_npy(file, array.type(), array.shape(), array.data(),
                array.is_contiguous() ? io::Order::c : io::Order::fortran);
}

void print_array(const Array& array) {
  visit(array.type(), [&]<class T>(std::type_identity<T>) {
    for (const T value : array.to_vector<T>()) {
      if constexpr (detail::is_complex<T>) {
        std::cout << message(value.real(), std::signbit(value.imag()) ? "" : "+", value.imag(),
                             "j\n");
      } else if constexpr (std::integral<T>) {
        std::cout << message(+value, "\n");
      } else {
        std::cout << message(static_cast<double>(value), "\n");
      }
    }
  });
}

/// A name with no extension, such as /dev/stdout, promises no other format.
void check_output_name(const std::string& name) {
  if (has_extension(name, ".npy") || has_extension(name, ".mtx")) return;
  if (!name.empty() && !std::filesystem::path(name).has_extension()) return;
  throw ValueError(message("-o takes a name that ends in .npy or .mtx, not \"", name,
                           "\"; for text, leave out -o"));
}

/// The result of a run, once it no longer depends on the files.
Value finished(const RunResult& run, const std::vector<Value>& inputs) {
  run.wait();
  const Value& result = run["result"];
  const Array* array = result.if_array();
  const auto is_result = [&](const Value& input) {
    return array != nullptr && input.if_array() != nullptr && input.array().data() == array->data();
  };
  if (std::ranges::none_of(inputs, is_result)) return result;
  const Array copy = array->copy_to(Kokkos::DefaultHostExecutionSpace());
  copy.wait();
  return copy;
}

void report(const Value& result, io::OutputFile* output) {
  Progress progress("writing");
  if (output != nullptr) progress.show();
  if (output != nullptr && has_extension(output->path().native(), ".mtx"))
    return write_matrix(*output, result);
  if (result.if_array() == nullptr) {
    throw TypeError(
        "the result is a sparse matrix; write it to a .mtx file, or ask for dense(...)");
  }
  output != nullptr ? write_array(*output, result.array()) : print_array(result.array());
  flush_standard_output();
}

}  // namespace

void run_eval(const EvalArguments& arguments) {
  if (arguments.output) check_output_name(*arguments.output);
  Graph graph;
  std::vector<std::string> paths;
  for (const std::string& text : arguments.bindings) {
    const std::optional<Binding> binding = binding_in(text);
    if (!binding)
      throw ValueError(message("an input is NAME=FILE, such as x=x.npy, not '", text, "'"));
    graph.input(binding->name);
    paths.push_back(binding->path);
    watch_input(binding->path);
  }
  graph.output("result", graph.parse(arguments.expression));

  std::deque<io::NpyFile> files;
  Runtime runtime(arguments.device);
  const auto output = open_output(arguments.output);
  const std::string& device = runtime.device().name;
  Executor executor(runtime.context(), graph, {.device = device});
  std::vector<Value> inputs;
  inputs.reserve(paths.size());
  for (const std::string& path : paths) {
    inputs.push_back(announced("reading", [&]() -> Value {
      if (has_extension(path, ".mtx")) return read_matrix(runtime.context().instance(device), path);
      io::NpyFile& file = files.emplace_back(path);
      return whole_array(file, Shape(file.shape()));
    }));
  }
  const Value result =
      announced("evaluating", [&] { return finished(executor.run(inputs), inputs); });
  require_unchanged_inputs();
  report(result, output.get());
  if (arguments.explain) std::cerr << io::detail::printable_lines(executor.plans()[0].text);
}

}  // namespace facet::cli
