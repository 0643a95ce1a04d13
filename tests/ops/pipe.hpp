#pragma once

// Arrays on standard input and output, for the tests in Python. Each is the line "TYPE COUNT" and
// its bytes; a count of -1 marks a literal. An error is answered with "-1 KIND".

#include <facet/ops.hpp>

#include <cstring>
#include <iostream>
#include <vector>

namespace facet::test {

inline Value read_input(const Instance& instance) {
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

template <class Compute>
void answer(const Compute& compute) {
  try {
    const Array result = compute().copy_to(Kokkos::DefaultHostExecutionSpace());
    result.wait();
    std::cout << static_cast<int>(result.type()) << ' ' << result.size() << '\n';
    std::cout.write(static_cast<const char*>(result.data()),
                    result.size() * size_of(result.type()));
  } catch (const TypeError&) {
    std::cout << "-1 TypeError\n";
  } catch (const ValueError&) {
    std::cout << "-1 ValueError\n";
  }
}

}  // namespace facet::test
