#include "reference.hpp"

#include <algorithm>
#include <random>
#include <tuple>

namespace facet::sparse::test {
namespace {

using Random = std::mt19937_64;

Number random_number(Random& random, ElementType type) {
  const auto part = [&] { return static_cast<double>(random() % 3 + 1) * (random() % 2 ? 1 : -1); };
  return {part(), kind_of(type) == ElementKind::complex ? part() : 0};
}

bool by_place(const Entry& left, const Entry& right) {
  return std::tie(left.row, left.column) < std::tie(right.row, right.column);
}

Number load(const Matrix& on_host, int buffer, int64_t i) {
  return visit(on_host.descriptor().type(buffer), [&]<class T>(std::type_identity<T>) -> Number {
    const T element = static_cast<const T*>(on_host.handle(buffer))[i];
    if constexpr (facet::detail::is_complex<T>) {
      return {element.real(), element.imag()};
    } else {
      return static_cast<double>(element);
    }
  });
}

int64_t load_index(const Matrix& on_host, int buffer, int64_t i) {
  return static_cast<int64_t>(load(on_host, buffer, i).real());
}

void store(ElementType type, void* data, int64_t i, Number number) {
  visit(type, [&]<class T>(std::type_identity<T>) {
    if constexpr (facet::detail::is_complex<T>) {
      static_cast<T*>(data)[i] = T(number.real(), number.imag());
    } else {
      static_cast<T*>(data)[i] = static_cast<T>(number.real());
    }
  });
}

void store(const Matrix& on_host, int buffer, int64_t i, Number number) {
  store(on_host.descriptor().type(buffer), on_host.handle(buffer), i, number);
}

List entries_of_packed(const Matrix& matrix) {
  List entries;
  const int64_t across = (matrix.columns() + 31) / 32;
  for (int64_t block = 0; block < across * ((matrix.rows() + 31) / 32); ++block) {
    int64_t next = load_index(matrix, 1, block);
    for (int row = 0; row < 32; ++row) {
      const int64_t bits = load_index(matrix, 2, block * 32 + row);
      for (int column = 0; column < 32; ++column) {
        if ((bits >> column & 1) == 0) continue;
        entries.push_back(
            {block / across * 32 + row, block % across * 32 + column, load(matrix, 0, next++)});
      }
    }
  }
  std::ranges::sort(entries, by_place);
  return entries;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Entry& entry) {
  return out << entry.row << ' ' << entry.column << ' ' << entry.value;
}

Reference scattered(int64_t rows, int64_t columns, int64_t count, ElementType values) {
  Random random(1);
  Reference matrix{rows, columns, {}};
  while (std::ssize(matrix.entries) < count) {
    matrix.entries.push_back({static_cast<int64_t>(random() % rows),
                              static_cast<int64_t>(random() % columns),
                              random_number(random, values)});
  }
  return matrix;
}

Reference pruned(int64_t rows, int64_t columns, double density, ElementType values) {
  Random random(2);
  Reference matrix{rows, columns, {}};
  for (int64_t i = 0; i < rows * columns; ++i) {
    if (static_cast<double>(random() % 1000) >= 1000 * density) continue;
    matrix.entries.push_back({i / columns, i % columns, random_number(random, values)});
  }
  return matrix;
}

Reference banded(int64_t size, const std::vector<int64_t>& diagonals, ElementType values) {
  Random random(3);
  Reference matrix{size, size, {}};
  for (int64_t row = 0; row < size; ++row) {
    for (const int64_t distance : diagonals) {
      if (row + distance < 0 || row + distance >= size || random() % 64 == 0) continue;
      matrix.entries.push_back({row, row + distance, random_number(random, values)});
    }
  }
  return matrix;
}

Reference uneven(int64_t rows, int64_t columns, ElementType values) {
  Random random(4);
  Reference matrix{rows, columns, {}};
  for (int64_t row = 0; row < rows; ++row) {
    const int64_t length = row % 5 == 1 ? 0 : columns / (row * 7 % rows + 1);
    for (int64_t k = 0; k < length; ++k) {
      matrix.entries.push_back({row, (row + k * 7) % columns, random_number(random, values)});
    }
  }
  return matrix;
}

List canonical(const List& entries) {
  List sorted = entries;
  std::ranges::stable_sort(sorted, by_place);
  List merged;
  for (const Entry& entry : sorted) {
    if (merged.empty() || by_place(merged.back(), entry)) {
      merged.push_back(entry);
    } else {
      merged.back().value += entry.value;
    }
  }
  return merged;
}

Numbers random_numbers(int64_t count, ElementType type) {
  Random random(count);
  Numbers numbers(count);
  for (Number& number : numbers) number = random_number(random, type);
  return numbers;
}

Matrix coo_of(const Location& location, const Reference& matrix, ElementType values,
              ElementType indices) {
  const int64_t count = std::ssize(matrix.entries);
  const Matrix coo(Host(), Descriptor::coo(matrix.rows, matrix.columns, count, values, indices));
  for (int64_t i = 0; i < count; ++i) {
    store(coo, 0, i, matrix.entries[i].value);
    store(coo, 1, i, static_cast<double>(matrix.entries[i].row));
    store(coo, 2, i, static_cast<double>(matrix.entries[i].column));
  }
  return copy(location, coo);
}

Matrix csr_of(const Location& location, const Reference& matrix, ElementType values,
              ElementType indices, ElementType pointers) {
  List entries = matrix.entries;
  std::ranges::stable_sort(entries, {}, &Entry::row);
  const int64_t count = std::ssize(entries);
  const Matrix csr(Host(),
                   Descriptor::csr(matrix.rows, matrix.columns, count, values, indices, pointers));
  for (int64_t row = 0, i = 0; row < matrix.rows; ++row) {
    for (; i < count && entries[i].row == row; ++i) {
      store(csr, 0, i, entries[i].value);
      store(csr, 1, i, static_cast<double>(entries[i].column));
    }
    store(csr, 2, row + 1, static_cast<double>(i));
  }
  return copy(location, csr);
}

Matrix dense_of(const Location& location, const Descriptor& dense, const Numbers& elements) {
  const Matrix matrix(Host(), dense);
  const auto [row, column] = dense.strides();
  for (int64_t i = 0; i < dense.entries(); ++i) {
    store(matrix, 0, i / dense.columns() * row + i % dense.columns() * column, elements.at(i));
  }
  return copy(location, matrix);
}

List entries_of(const Matrix& matrix) {
  const Matrix own = copy(Host(), matrix);
  List entries;
  switch (own.descriptor().encoding()) {
    case Encoding::packed:
      return entries_of_packed(own);
    case Encoding::coo:
      for (int64_t i = 0; i < own.entries(); ++i) {
        entries.push_back({load_index(own, 1, i), load_index(own, 2, i), load(own, 0, i)});
      }
      break;
    case Encoding::csr:
      for (int64_t row = 0; row < own.rows(); ++row) {
        for (int64_t i = load_index(own, 2, row); i < load_index(own, 2, row + 1); ++i) {
          entries.push_back({row, load_index(own, 1, i), load(own, 0, i)});
        }
      }
      break;
    case Encoding::dense:
      for (int64_t i = 0; i < own.entries(); ++i) {
        const auto [row, column] = std::pair(i / own.columns(), i % own.columns());
        const Strides strides = own.descriptor().strides();
        const Number value = load(own, 0, row * strides.row + column * strides.column);
        if (value != 0.0) entries.push_back({row, column, value});
      }
  }
  return entries;
}

Numbers elements_of(const Matrix& matrix) {
  Numbers elements(matrix.rows() * matrix.columns());
  for (const auto& [row, column, value] : entries_of(matrix)) {
    elements.at(row * matrix.columns() + column) += value;
  }
  return elements;
}

void set_element(const Matrix& matrix, int buffer, int64_t i, Number number) {
  const Mapping<std::byte> bytes(matrix.buffer(buffer));
  store(matrix.descriptor().type(buffer), bytes.data(), i, number);
}

Numbers product_of(const Reference& matrix, const Numbers& x) {
  Numbers y(matrix.rows);
  for (const auto& [row, column, value] : matrix.entries) y[row] += value * x[column];
  return y;
}

void check_products(const Instance& instance, const Reference& matrix, ElementType values,
                    Operation operation,
                    const std::function<void(const Matrix&, const Matrix&, Factors)>& multiply) {
  enum class Layout : std::uint8_t { by_row, by_column, with_gaps };
  struct Case {
    int64_t vectors;
    Layout layout;
    Number alpha;
    Number beta;
  };
  const ElementType type = vector_type(values);
  const Number two = kind_of(type) == ElementKind::complex ? Number(2, -1) : 2;
  const bool transposed = operation == Operation::transposed;
  const int64_t in = transposed ? matrix.rows : matrix.columns;
  const int64_t out = transposed ? matrix.columns : matrix.rows;
  for (const Case& each : {Case{1, Layout::by_row, 1, 0}, Case{1, Layout::by_row, two, -3},
                           Case{1, Layout::with_gaps, -1, 1}, Case{5, Layout::by_row, two, 0},
                           Case{5, Layout::by_column, 1, 0}, Case{2, Layout::by_row, 1, two},
                           Case{2, Layout::by_column, -1, two}, Case{2, Layout::with_gaps, 3, 0}}) {
    const int64_t k = each.vectors;
    const auto describe = [&](int64_t rows) {
      const std::array<Strides, 3> strides{{{k, 1}, {1, rows}, {2 * k + 1, 2}}};
      return Descriptor::dense(rows, k, type, strides.at(static_cast<int>(each.layout)));
    };
    const Numbers x = random_numbers(in * k, type);
    const Numbers y = each.beta == 0.0 ? Numbers(out * k, nan) : random_numbers(out * k, type);
    Numbers expected(out * k);
    for (int64_t i = 0; each.beta != 0.0 && i < out * k; ++i) expected[i] = each.beta * y[i];
    for (const auto& [row, column, value] : matrix.entries) {
      for (int64_t v = 0; v < k; ++v) {
        expected[(transposed ? column : row) * k + v] +=
            each.alpha * value * x[(transposed ? row : column) * k + v];
      }
    }
    const Matrix result = dense_of(instance, describe(out), y);
    multiply(dense_of(instance, describe(in), x), result, {each.alpha, each.beta});
    ASSERT_EQ(elements_of(result), expected)
        << matrix.rows << " x " << matrix.columns << " of " << name(values) << ", transposed "
        << transposed << ", " << k << " vectors, layout " << static_cast<int>(each.layout);
  }
}

}  // namespace facet::sparse::test
