#include "scanner.hpp"

#include <facet/core/message.hpp>

#include <algorithm>
#include <cmath>

#include "core/parse_number.hpp"
#include "io/text.hpp"

namespace facet::io::detail {
namespace {

using facet::detail::read_all;

/// The spelling that `from_chars` takes: no plus sign, and an e before the exponent, where Fortran
/// has a D or a Q or, if there are three digits, nothing.
std::string standard_spelling(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  std::string text(word);
  const std::size_t mark = text.find_first_not_of("0123456789.", 1);
  if (mark == std::string::npos) return text;
  if (std::string_view("dDqQ").find(text[mark]) != std::string_view::npos) text[mark] = 'e';
  if ((text[mark] == '+' || text[mark] == '-') && text.size() == mark + 4 &&
      text.find('.') < mark) {
    text.insert(mark, 1, 'e');
  }
  return text;
}

}  // namespace

Scanner::Scanner(const InputFile& file)
    : file_(&file),
      at_(file.contents().data()),
      end_(at_ + file.contents().size()),
      line_end_(file.contents().find('\n') == std::string_view::npos ? '\r' : '\n') {
  if (plain_contents(file).starts_with("\xef\xbb\xbf")) at_ += 3;
}

Scanner Scanner::chunk(std::int64_t chunk, std::int64_t chunks) const {
  const auto start = [&](std::int64_t k) {
    if (k == chunks) return end_;
    Scanner text = *this;
    text.at_ += (end_ - at_) / chunks * k;
    if (k > 0 && text.at_ != end_) text.skip_line();
    return text.at_;
  };
  Scanner text = *this;
  text.at_ = start(chunk);
  text.end_ = start(chunk + 1);
  return text;
}

std::string_view Scanner::word(const char* what) {
  if (!has_word()) {
    fail(message(at_ == end_ ? "the file is cut short: " : "", "the line ends before ", what));
  }
  const char* const first = at_;
  while (!ends_word(at_)) ++at_;
  return {first, at_};
}

bool Scanner::skip_percent_signs() {
  const char* const first = at_;
  while (at_ != end_ && *at_ == '%') ++at_;
  return at_ != first;
}

std::int64_t Scanner::unusual_integer(const char* what) {
  const std::string_view text = word(what);
  const std::string plain = standard_spelling(text);
  std::int64_t whole = 0;
  if (read_all(plain, whole) == std::errc()) return whole;
  const double number = unusual_real(text, what);
  if (std::fmod(number, 1) != 0) fail(message(what, " ", excerpt(text), " is no whole number"));
  if (std::abs(number) >= 0x1p53) fail(message(what, " ", excerpt(text), " is too large"));
  return static_cast<std::int64_t>(number);
}

double Scanner::unusual_real(std::string_view text, const char* what) const {
  const std::string plain = standard_spelling(text);
  double number = 0;
  const std::errc error = read_all(plain, number);
  if (error == std::errc()) return number;
  if (error == std::errc::result_out_of_range) {
    long double wide = 0;
    if (read_all(plain, wide) == std::errc() && std::abs(wide) < 1)
      return static_cast<double>(wide);
    fail(message(what, " ", excerpt(text), " is outside the range of f64"));
  }
  const bool has_comma = text.find(',') != std::string_view::npos;
  fail(message(what, " ", excerpt(text), " is not a number",
               has_comma ? "; write decimals with a point, and put blanks between numbers" : ""));
}

void Scanner::refuse_extra_word(std::string_view what) {
  fail(message("the line should hold only ", what, ", but goes on with ", excerpt(word(""))));
}

void Scanner::fail(std::string_view cause) const {
  const char* const first = file_->contents().data();
  throw FormatError(file_->path(), 1 + std::count(first, at_, line_end_), cause);
}

}  // namespace facet::io::detail
