// For test_npy.py: npy_copy ORDER PIECE IN OUT [IN OUT ...] reads each IN in pieces of PIECE
// elements in ORDER (C or F), and writes what it got to OUT.

#include <facet/io/npy.hpp>

#include <algorithm>
#include <iostream>
#include <string>

int main(int argc, char** argv) try {
  const auto order = argv[1][0] == 'F' ? facet::io::Order::fortran : facet::io::Order::c;
  const std::int64_t piece = std::stoll(argv[2]);
  for (int argument = 3; argument + 1 < argc; argument += 2) {
    facet::io::NpyFile file(argv[argument]);
    std::string bytes;
    for (std::int64_t first = 0; first < file.size(); first += piece) {
      const auto count = std::min(piece, file.size() - first);
      bytes.append(static_cast<const char*>(file.read(first, count, order)),
                   count * facet::size_of(file.type()));
    }
    facet::io::write_npy(argv[argument + 1], file.type(), file.shape(), bytes.data(), order);
  }
  return 0;
} catch (const facet::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
