#include "sparse/problem.hpp"

#include <variant>

namespace facet::bench {

using sparse::Descriptor;
using sparse::Matrix;
using std::int64_t;

/// Fills a COO matrix, whose k-th entry is at `place(k)`.
template <class Place>
struct PlaceEntries {
  Place place;
  double* values;
  int* rows;
  int* columns;

  KOKKOS_FUNCTION void operator()(int64_t k) const {
    const auto at = place(k);
    values[k] = uniform(1, k);
    rows[k] = static_cast<int>(at.first);
    columns[k] = static_cast<int>(at.second);
  }
};

using Place = Kokkos::pair<int64_t, int64_t>;

/// A neighbour beyond the cube falls on the diagonal, and is summed into it.
struct StencilPlace {
  int64_t side;
  int points;

  KOKKOS_FUNCTION Place operator()(int64_t k) const {
    const int64_t row = k / points;
    // The digits of a point in base 3 are its steps along the axes, plus 1.
    const int faces[] = {4, 10, 12, 13, 14, 16, 22};
    int point = points == 7 ? faces[k % points] : static_cast<int>(k % points);
    int64_t column = row;
    for (int64_t step = 1; step < side * side * side; step *= side, point /= 3) {
      const int64_t place = row / step % side + point % 3 - 1;
      if (place < 0 || place == side) return {row, row};
      column += (point % 3 - 1) * step;
    }
    return {row, column};
  }
};

struct GraphPlace {
  int scale;

  [[nodiscard]] KOKKOS_FUNCTION int64_t shuffled(std::uint64_t vertex) const {
    const std::uint64_t mask = (std::uint64_t{1} << scale) - 1;
    for (int round = 0; round < 3; ++round) {
      vertex = (vertex * 0x9e3779b1U + 1) & mask;
      vertex ^= vertex >> (scale / 2);
    }
    return static_cast<int64_t>(vertex);
  }

  KOKKOS_FUNCTION Place operator()(int64_t k) const {
    std::uint64_t row = 0;
    std::uint64_t column = 0;
    for (int bit = 0; bit < scale; ++bit) {
      const double draw = uniform(2, k * scale + bit);
      const int quadrant = int{draw > 0.57} + int{draw > 0.76} + int{draw > 0.95};
      row = 2 * row + quadrant / 2;
      column = 2 * column + quadrant % 2;
    }
    return {shuffled(row), shuffled(column)};
  }
};

struct RandomPlace {
  double size;

  KOKKOS_FUNCTION Place operator()(int64_t k) const {
    return {static_cast<int64_t>(uniform(3, k) * size), static_cast<int64_t>(uniform(4, k) * size)};
  }
};

/// A row's chance grows with its number, as in a triangular factor.
struct BandPlace {
  int64_t size;
  int64_t width;

  KOKKOS_FUNCTION Place operator()(int64_t k) const {
    const auto row = static_cast<int64_t>(Kokkos::sqrt(uniform(6, k)) * static_cast<double>(size));
    return {row, (row + static_cast<int64_t>(uniform(7, k) * static_cast<double>(width))) % size};
  }
};

/// Five diagonals, and all of the last row and column.
struct ArrowPlace {
  int64_t size;

  KOKKOS_FUNCTION Place operator()(int64_t k) const {
    const int64_t i = k / 7;
    if (k % 7 == 5) return {size - 1, i};
    return {i, k % 7 == 6 ? size - 1 : (i + k % 7) % size};
  }
};

struct DrawElements {
  float* elements;
  double density;

  KOKKOS_FUNCTION void operator()(int64_t k) const {
    const double draw = uniform(5, k) / density;
    elements[k] = draw < 1 ? static_cast<float>(1 - draw) : 0;
  }
};

namespace {

template <class Body>
void generate(const Instance& exec, int64_t count, const Body& body) {
  std::visit(
      [&]<class Exec>(const Exec& space) {
        using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<int64_t>>;
        Kokkos::parallel_for("generate", Policy(space, 0, count), body);
      },
      exec);
}

template <class Where>
Matrix placed(const Instance& exec, int64_t size, int64_t entries, const Where& place) {
  Matrix coo(exec, Descriptor::coo(size, size, entries, ElementType::f64));
  generate(exec, entries,
           PlaceEntries<Where>{place, static_cast<double*>(coo.handle(0)),
                               static_cast<int*>(coo.handle(1)), static_cast<int*>(coo.handle(2))});
  return coo;
}

}  // namespace

Matrix stencil(const Instance& exec, int64_t side, int points) {
  const int64_t size = side * side * side;
  return placed(exec, size, size * points, StencilPlace{side, points});
}

Matrix power_law_graph(const Instance& exec, int scale) {
  return placed(exec, int64_t{1} << scale, int64_t{16} << scale, GraphPlace{scale});
}

Matrix scattered(const Instance& exec, int64_t size, int64_t entries) {
  return placed(exec, size, entries, RandomPlace{static_cast<double>(size)});
}

Matrix ragged_band(const Instance& exec, int64_t size, int64_t entries) {
  return placed(exec, size, entries, BandPlace{size, 2000});
}

Matrix arrow(const Instance& exec, int64_t size) {
  return placed(exec, size, 7 * size, ArrowPlace{size});
}

Matrix pruned(const Instance& exec, int64_t rows, int64_t columns, double density) {
  Matrix dense(exec, Descriptor::dense(rows, columns, ElementType::f32));
  generate(exec, rows * columns, DrawElements{static_cast<float*>(dense.handle()), density});
  return dense;
}

Matrix vectors(const Instance& exec, int64_t rows, int64_t count, ElementType type) {
  return convert(exec, pruned(exec, rows, count, 1),
                 {.encoding = sparse::Encoding::dense,
                  .values = type,
                  .column_major = !detail::is_host(exec)});
}

}  // namespace facet::bench
