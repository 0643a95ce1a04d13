#include <facet/core/message.hpp>
#include <facet/exec/dispatch.hpp>
#include <facet/exec/float_mode.hpp>
#include <facet/io/matrix_market.hpp>

#include <algorithm>
#include <atomic>
#include <complex>
#include <limits>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include "core/text.hpp"
#include "io/text.hpp"
#include "scanner.hpp"

namespace facet::io::detail {
namespace {

using facet::detail::lower_case;
using std::int64_t;
using Complex = std::complex<double>;

enum class Field : std::uint8_t { real, integer, complex, pattern };
enum class Symmetry : std::uint8_t { general, symmetric, skew, hermitian };

struct Header {
  bool coordinate = true;
  Field field = Field::real;
  Symmetry symmetry = Symmetry::general;
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t lines = 0;  ///< The number of lines that hold entries.

  /// In an array file, the first row of a column that is written.
  [[nodiscard]] int64_t top(int64_t column) const {
    return symmetry == Symmetry::general ? 0 : column + (symmetry == Symmetry::skew ? 1 : 0);
  }
};

template <class T>
T choose(Scanner& text, const char* what,
         std::initializer_list<std::pair<std::string_view, T>> choices) {
  const std::string_view word = text.word(what);
  for (const auto& [name, choice] : choices) {
    if (lower_case(word) == name) return choice;
  }
  const auto names =
      facet::detail::join_text(choices, ", ", &std::pair<std::string_view, T>::first);
  text.fail(message(what, " ", excerpt(word), " is none of: ", names));
}

Header read_banner(Scanner& text) {
  const std::string_view start = text.find_word() ? text.rest() : "";
  if (!text.skip_percent_signs() || !text.has_word() ||
      lower_case(text.word("")) != "matrixmarket") {
    text.fail(message("a Matrix Market file starts with a line such as '%%MatrixMarket matrix ",
                      "coordinate real general', not with ",
                      excerpt(start.substr(0, start.find_first_of("\r\n")))));
  }
  Header header;
  choose<bool>(text, "the banner's object", {{"matrix", true}});
  header.coordinate =
      choose<bool>(text, "the banner's format", {{"coordinate", true}, {"array", false}});
  header.field = choose<Field>(text, "the banner's field",
                               {{"real", Field::real},
                                {"double", Field::real},
                                {"integer", Field::integer},
                                {"unsigned-integer", Field::integer},
                                {"complex", Field::complex},
                                {"pattern", Field::pattern}});
  header.symmetry = choose<Symmetry>(text, "the banner's symmetry",
                                     {{"general", Symmetry::general},
                                      {"symmetric", Symmetry::symmetric},
                                      {"skew-symmetric", Symmetry::skew},
                                      {"hermitian", Symmetry::hermitian}});
  if (!header.coordinate && header.field == Field::pattern) {
    text.fail("an array has values, so it cannot be a pattern");
  }
  text.end_line("the banner");
  return header;
}

Header read_header(Scanner& text) {
  Header header = read_banner(text);
  if (!text.find_data()) text.fail("the file is cut short: it ends before the matrix's sizes");
  const auto size = [&](const char* what) {
    const int64_t number = text.integer(what);
    if (number < 0) text.fail(message(what, " is ", number, ", and cannot be negative"));
    return number;
  };
  header.rows = size("the number of rows");
  header.columns = size("the number of columns");
  if (header.coordinate) header.lines = size("the number of entries");
  text.end_line(header.coordinate ? "the numbers of rows, columns and entries"
                                  : "the numbers of an array's rows and columns");
  if (header.symmetry != Symmetry::general && header.rows != header.columns) {
    text.fail(message("a ", header.rows, " x ", header.columns, " matrix has no symmetry"));
  }
  if (header.coordinate) return header;
  if (__builtin_mul_overflow(header.rows, header.columns, &header.lines)) {
    text.fail(message("no file can hold ", header.rows, " x ", header.columns, " values"));
  }
  if (header.symmetry != Symmetry::general) {
    const int64_t below_diagonal = (header.lines - header.rows) / 2;
    header.lines = below_diagonal + (header.symmetry == Symmetry::skew ? 0 : header.rows);
  }
  return header;
}

/// The lines of entries, in chunks that threads read at once.
class Body {
 public:
  /// Counts the lines, so a header's claim is checked before anything is allocated for it.
  Body(Instance host, const Scanner& text, int64_t claimed) : host_(std::move(host)), text_(text) {
    const int64_t chunks =
        std::clamp<int64_t>(std::ssize(text.rest()) >> 16, 1, facet::detail::concurrency(host_));
    lines_before_.resize(chunks + 1);
    facet::detail::for_each_part(host_, label, chunks, [&](int64_t chunk) {
      int64_t count = 0;
      for (Scanner own = text.chunk(chunk, chunks); own.find_data(); own.skip_line()) ++count;
      lines_before_[chunk + 1] = count;
    });
    std::partial_sum(lines_before_.begin(), lines_before_.end(), lines_before_.begin());
    const int64_t found = lines_before_.back();
    if (found < claimed) {
      at_line(found - 1).fail(message("the file is cut short: it ends after ", found, " of the ",
                                      claimed, " lines of entries that its sizes announce"));
    }
    if (found > claimed) {
      Scanner extra = at_line(claimed);
      extra.fail(message("the sizes announce ", claimed, " lines of entries, but the file has ",
                         found, " and goes on with ", excerpt(extra.word(""))));
    }
  }

  /// Calls `read(text, first, last)` with each chunk and the numbers of its lines.
  template <class Read>
  void for_each_chunk(const Read& read) const {
    const int64_t chunks = std::ssize(lines_before_) - 1;
    facet::detail::for_each_part(host_, label, chunks, [&](int64_t chunk) {
      read(text_.chunk(chunk, chunks), lines_before_[chunk], lines_before_[chunk + 1]);
    });
  }

  /// Finds a line of entries, slowly, for an error message. Line -1 is the line of sizes.
  [[nodiscard]] Scanner at_line(int64_t line) const {
    Scanner text = text_;
    for (int64_t k = 0; k <= line; ++k) {
      text.skip_line();
      text.find_data();
    }
    return text;
  }

  [[nodiscard]] Buffer allocate(int64_t count, ElementType type) const {
    return Buffer::allocate(host_, "matrix_market", count * size_of(type));
  }

 private:
  static constexpr const char* label = "facet::read_matrix_market";

  Instance host_;
  Scanner text_;
  std::vector<int64_t> lines_before_;
};

/// Reads the rest of an entry's line.
Complex read_value(Scanner& text, const Header& header, bool on_diagonal) {
  Complex value = 1;
  if (header.field == Field::integer) {
    const int64_t whole = text.integer("the integer value");
    value = static_cast<double>(whole);
    if (value.real() == 0x1p63 || static_cast<int64_t>(value.real()) != whole) {
      text.fail(message("f64 cannot hold ", whole, " exactly; to round it, make the field 'real'"));
    }
  } else if (header.field != Field::pattern) {
    value = text.real("the value");
    if (header.field == Field::complex) value.imag(text.real("the imaginary part"));
  }
  text.end_line(header.field == Field::pattern   ? "the row and column (the banner says 'pattern')"
                : header.field == Field::complex ? "one complex entry"
                                                 : "one real entry");
  if (on_diagonal && header.symmetry == Symmetry::skew && value != 0.0) {
    text.fail("a skew-symmetric matrix has only zeros on its diagonal");
  }
  if (on_diagonal && header.symmetry == Symmetry::hermitian && value.imag() != 0) {
    text.fail("a hermitian matrix has only real numbers on its diagonal");
  }
  return value;
}

Complex mirrored(Complex value, Symmetry symmetry) {
  return symmetry == Symmetry::skew        ? -value
         : symmetry == Symmetry::hermitian ? std::conj(value)
                                           : value;
}

void set_value(const MarketMatrix& matrix, int64_t i, Complex value) {
  if (matrix.values == ElementType::f64) {
    static_cast<double*>(matrix.buffers[0].data())[i] = value.real();
  } else {
    static_cast<Complex*>(matrix.buffers[0].data())[i] = value;
  }
}

void read_array(const Header& header, const Body& body, MarketMatrix& matrix) {
  const int64_t rows = header.rows;
  matrix.strides = sparse::Strides{1, rows};
  matrix.entries = rows * header.columns;
  matrix.buffers[0] = body.allocate(matrix.entries, matrix.values);
  if (header.symmetry == Symmetry::skew) {
    for (int64_t i = 0; i < rows; ++i) set_value(matrix, i * rows + i, 0);
  }
  body.for_each_chunk([&](Scanner text, int64_t first, int64_t last) {
    int64_t column = 0;
    int64_t row = header.top(0) + first;
    for (int64_t line = first; line < last; ++line, ++row) {
      while (row >= rows) row += header.top(++column) - rows;
      text.find_data();
      const Complex value = read_value(text, header, row == column);
      set_value(matrix, column * rows + row, value);
      if (header.symmetry != Symmetry::general && row != column) {
        set_value(matrix, row * rows + column, mirrored(value, header.symmetry));
      }
    }
  });
}

int64_t read_index(Scanner& text, const char* what, int64_t count) {
  const int64_t index = text.integer(what);
  if (index < 1 || index > count) {
    text.fail(message(what, " is ", index, ", but they count from 1 to ", count));
  }
  return index - 1;
}

/// Each triangle implies the other, so an entry given in both may be meant once or twice. The k-th
/// line has the entries 2k and 2k + 1.
template <class Index>
void refuse_both_triangles(const Body& body, int64_t lines, const Index* rows,
                           const Index* columns) {
  std::vector<std::tuple<Index, Index, int64_t>> places;
  for (int64_t line = 0; line < lines; ++line) {
    const auto [low, high] = std::minmax(rows[2 * line], columns[2 * line]);
    places.emplace_back(low, high, line);
  }
  std::ranges::sort(places);
  int64_t first = lines;
  for (std::size_t k = 1; k < places.size(); ++k) {
    const int64_t earlier = std::get<2>(places[k - 1]);
    const int64_t later = std::get<2>(places[k]);
    const Index row = rows[2 * later];
    const Index column = columns[2 * later];
    if (row != column && rows[2 * earlier] == column && columns[2 * earlier] == row) {
      first = std::min(first, later);
    }
  }
  if (first == lines) return;
  body.at_line(first).fail(message("the banner's symmetry has given entry ",
                                   rows[2 * first] + int64_t{1}, " ",
                                   columns[2 * first] + int64_t{1},
                                   " already; list one triangle, or make the symmetry 'general'"));
}

template <class Index>
void read_coordinates(const Header& header, const Body& body, MarketMatrix& matrix) {
  const bool mirrors = header.symmetry != Symmetry::general;
  matrix.indices = element_type_of<Index>;
  matrix.entries = mirrors ? 2 * header.lines : header.lines;
  matrix.buffers = {body.allocate(matrix.entries, matrix.values),
                    body.allocate(matrix.entries, matrix.indices),
                    body.allocate(matrix.entries, matrix.indices)};
  auto* const rows = static_cast<Index*>(matrix.buffers[1].data());
  auto* const columns = static_cast<Index*>(matrix.buffers[2].data());
  const auto set = [&](int64_t i, int64_t row, int64_t column, Complex value) {
    rows[i] = static_cast<Index>(row);
    columns[i] = static_cast<Index>(column);
    set_value(matrix, i, value);
  };
  std::atomic<unsigned> triangles = 0;
  body.for_each_chunk([&](Scanner text, int64_t first, int64_t last) {
    unsigned seen = 0;
    for (int64_t line = first; line < last; ++line) {
      text.find_data();
      const int64_t row = read_index(text, "the row", header.rows);
      const int64_t column = read_index(text, "the column", header.columns);
      const Complex value = read_value(text, header, row == column);
      set(mirrors ? 2 * line : line, row, column, value);
      if (!mirrors) continue;
      // On the diagonal the mirror image is -0, the one number that changes no sum.
      set(2 * line + 1, column, row,
          row == column ? Complex(-0.0, -0.0) : mirrored(value, header.symmetry));
      seen |= (row > column ? 1U : 0U) | (row < column ? 2U : 0U);
    }
    triangles |= seen;
  });
  if (triangles == 3) refuse_both_triangles(body, header.lines, rows, columns);
}

}  // namespace

MarketMatrix parse_matrix_market(const Instance& host, const std::filesystem::path& path) {
  const facet::detail::DefaultFloatMode mode;
  const InputFile file(path);
  Scanner text(file);
  const Header header = read_header(text);
  // An array with a whole row on each line would otherwise seem to be cut short.
  if (Scanner first = text; !header.coordinate && header.lines > 0 && first.find_data()) {
    read_value(first, header, false);
  }
  const Body body(host, text, header.lines);
  MarketMatrix matrix{
      .rows = header.rows,
      .columns = header.columns,
      .values = header.field == Field::complex ? ElementType::c128 : ElementType::f64};
  if (!header.coordinate) {
    read_array(header, body, matrix);
  } else if (std::max(header.rows, header.columns) <= std::numeric_limits<std::int32_t>::max()) {
    read_coordinates<std::int32_t>(header, body, matrix);
  } else {
    read_coordinates<int64_t>(header, body, matrix);
  }
  return matrix;
}

}  // namespace facet::io::detail
