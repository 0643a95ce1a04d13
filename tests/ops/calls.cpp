// Makes the calls that test_numpy.py lists, on the device that its argument names.
//
// A call is the line "OPERATION INPUTS TYPE", where TYPE is a cast's or -1, and then each input.

#include <Kokkos_Core.hpp>
#include <string>

#include "pipe.hpp"

using namespace facet;
using namespace facet::test;

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  Context context;
  const Instance instance = context.instance(argc > 1 ? argv[1] : "");
  std::string operation;
  for (int count = 0, cast = 0; std::cin >> operation >> count >> cast;) {
    std::vector<Value> inputs;
    while (std::ssize(inputs) < count) inputs.push_back(read_input(instance));
    CallOptions options{.instance = instance};
    if (cast >= 0) options.attribute = static_cast<ElementType>(cast);
    answer([&] { return context.call(operation, inputs, options).array(); });
  }
}
