// For test_matrix_market.py: matrix_market_copy IN OUT [IN OUT ...] reads each IN, and writes what
// it got to OUT.

#include <facet/io/matrix_market.hpp>

#include <iostream>

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos;
  const Kokkos::DefaultExecutionSpace exec;
  for (int argument = 1; argument + 1 < argc; argument += 2) {
    facet::io::write_matrix_market(exec, argv[argument + 1],
                                   facet::io::read_matrix_market(exec, argv[argument]));
  }
  return 0;
} catch (const facet::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
