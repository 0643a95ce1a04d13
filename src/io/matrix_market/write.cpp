#include <facet/core/message.hpp>
#include <facet/exec/float_mode.hpp>
#include <facet/io/file.hpp>
#include <facet/io/matrix_market.hpp>

#include <array>
#include <charconv>

namespace facet::io::detail {
namespace {

using std::int64_t;

/// One line of numbers, each in the shortest text that reads back as the same double or integer.
class Line {
 public:
  template <class T>
  void add(const T& number) {
    if constexpr (facet::detail::is_complex<T>) {
      add(number.real());
      add(number.imag());
    } else {
      using Printed = std::conditional_t<std::unsigned_integral<T>, std::uint64_t,
                                         std::conditional_t<std::integral<T>, int64_t, double>>;
      char* const end = std::to_chars(&text_[length_], &text_.back(), Printed(number)).ptr;
      *end = ' ';
      length_ = end + 1 - text_.data();
    }
  }

  void write_to(OutputFile& file) {
    text_[length_ - 1] = '\n';
    file.write({text_.data(), length_});
    length_ = 0;
  }

 private:
  std::array<char, 128> text_{};
  std::size_t length_ = 0;
};

}  // namespace

void print_matrix_market(OutputFile& file, const MarketMatrix& matrix) {
  const facet::detail::DefaultFloatMode mode;
  using AddValue = void (*)(Line&, const void*, int64_t);
  const AddValue add_value = visit(matrix.values, []<class T>(std::type_identity<T>) -> AddValue {
    return [](Line& line, const void* values, int64_t i) {
      line.add(static_cast<const T*>(values)[i]);
    };
  });
  const void* const values = matrix.buffers[0].data();
  const ElementKind kind = kind_of(matrix.values);

  file.write(facet::detail::message("%%MatrixMarket matrix ",
                                    matrix.strides ? "array" : "coordinate",
                                    kind == ElementKind::complex ? " complex"
                                    : kind == ElementKind::real  ? " real"
                                                                 : " integer",
                                    " general\n"));
  Line line;
  line.add(matrix.rows);
  line.add(matrix.columns);
  if (!matrix.strides) line.add(matrix.entries);
  line.write_to(file);
  for (int64_t i = 0; i < matrix.entries; ++i) {
    if (const auto& strides = matrix.strides) {
      add_value(line, values, i % matrix.rows * strides->row + i / matrix.rows * strides->column);
    } else {
      line.add(static_cast<const int64_t*>(matrix.buffers[1].data())[i] + 1);
      line.add(static_cast<const int64_t*>(matrix.buffers[2].data())[i] + 1);
      add_value(line, values, i);
    }
    line.write_to(file);
  }
  file.commit();
}

}  // namespace facet::io::detail
