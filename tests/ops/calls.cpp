// Makes the calls that test_numpy.py lists, on the device that its argument names.
//
// A call is the line "OPERATION INPUTS TYPE", where TYPE is a cast's or -1, and then each input.
// An input or answer is the line "TYPE COUNT" and its bytes; a count of -1 marks a literal. An
// error is answered with "-1 KIND".

#include <facet/ops.hpp>

#include <Kokkos_Core.hpp>
#include <cstring>
#include <iostream>
#include <string>
#include <vector>

namespace {

using namespace facet;

Value read_input(const Instance& instance) {
  int position = 0;
  std::int64_t count = 0;
  (std::cin >> position >> count).ignore();
  const auto type = static_cast<ElementType>(position);
  std::vector<char> bytes(static_cast<std::size_t>(std::abs(count)) * size_of(type));
  std::cin.read(bytes.data(), std::ssize(bytes));
  if (count >= 0) {
    const Kokkos::DefaultHostExecutionSpace host;
    return Array::wrap(host, bytes.data(), type, {count}, {1}).copy_to(instance);
  }
  return visit(type, [&]<class T>(std::type_identity<T>) {
    T number;
    std::memcpy(static_cast<void*>(&number), bytes.data(), sizeof(T));
    return Value(number);
  });
}

}  // namespace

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
    try {
      const Array answer = context.call(operation, inputs, options).array();
      const Mapping<const char> bytes(answer.buffer());
      std::cout << static_cast<int>(answer.type()) << ' ' << answer.size() << '\n';
      std::cout.write(bytes.data(), std::ssize(bytes));
    } catch (const TypeError&) {
      std::cout << "-1 TypeError\n";
    } catch (const ValueError&) {
      std::cout << "-1 ValueError\n";
    }
  }
}
