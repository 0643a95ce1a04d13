// Runs the expressions that test_numpy.py lists, first fused and then not. Each is a line, and then
// its inputs x, y, z and w.

#include <facet/graph.hpp>

#include <Kokkos_Core.hpp>
#include <string>

#include "../ops/pipe.hpp"

using namespace facet;
using namespace facet::test;

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  Context context;
  const Instance instance = context.instance(argc > 1 ? argv[1] : "");
  for (std::string text; std::getline(std::cin, text);) {
    Graph declared;
    std::vector<Value> inputs;
    for (const char* name : {"x", "y", "z", "w"}) {
      declared.input(name);
      inputs.push_back(read_input(instance));
    }
    for (const bool fuse : {true, false}) {
      answer([&] {
        Graph graph = declared;
        graph.output("out", graph.parse(text));
        return Executor(context, graph, {.instance = instance, .fuse = fuse})
            .run(inputs)
            .array("out");
      });
    }
  }
}
