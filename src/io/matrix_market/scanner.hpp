#pragma once

#include <facet/io/file.hpp>

#include <charconv>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace facet::io::detail {

/// Reads words from a Matrix Market file, or a chunk of one. Whatever it cannot read is a
/// `FormatError` that names the line.
class Scanner {
 public:
  /// All of the file, after any byte-order mark.
  explicit Scanner(const InputFile& file);

  /// Divides the rest of the text into equal chunks, and takes the lines that start in one of them.
  [[nodiscard]] Scanner chunk(std::int64_t chunk, std::int64_t chunks) const;

  [[nodiscard]] std::string_view rest() const { return {at_, end_}; }

  /// Goes to the first word of this or a later line. Returns false if there is none.
  bool find_word() {
    while (at_ != end_ && (is_blank(*at_) || *at_ == line_end_)) ++at_;
    return at_ != end_;
  }

  /// As `find_word`, but past comments.
  bool find_data() {
    while (find_word() && *at_ == '%') skip_line();
    return at_ != end_;
  }

  void skip_line() {
    const void* found = std::memchr(at_, line_end_, end_ - at_);
    at_ = found != nullptr ? static_cast<const char*>(found) + 1 : end_;
  }

  /// Whether this line has another word before its end or a comment, which starts a word.
  bool has_word() {
    while (at_ != end_ && is_blank(*at_)) ++at_;
    return !ends_word(at_) && *at_ != '%';
  }

  /// The next word of this line. If there is none, the error calls it `what`.
  std::string_view word(const char* what);

  /// Passes the percent signs that open the banner, and returns whether there were any.
  bool skip_percent_signs();

  /// The next word as a whole number, in any spelling that `real` takes.
  std::int64_t integer(const char* what) {
    std::int64_t number = 0;
    return read_plain(number) ? number : unusual_integer(what);
  }

  /// The next word as the nearest double: as C prints it, with a plus sign, or as Fortran does.
  double real(const char* what) {
    double number = 0;
    return read_plain(number) ? number : unusual_real(word(what), what);
  }

  /// Refuses another word on this line, which should hold only `what`.
  void end_line(std::string_view what) {
    if (has_word()) refuse_extra_word(what);
  }

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  [[nodiscard]] bool is_blank(char c) const {
    return c == ' ' || (c >= '\t' && c <= '\r' && c != line_end_);
  }

  [[nodiscard]] bool ends_word(const char* at) const {
    return at == end_ || *at == line_end_ || is_blank(*at);
  }

  template <class Number>
  bool read_plain(Number& number) {
    if (!has_word()) return false;
    const auto [stop, error] = std::from_chars(at_, end_, number);
    if (error != std::errc() || !ends_word(stop)) return false;
    at_ = stop;
    return true;
  }

  std::int64_t unusual_integer(const char* what);
  double unusual_real(std::string_view text, const char* what) const;
  [[noreturn]] void refuse_extra_word(std::string_view what);

  const InputFile* file_;
  const char* at_;
  const char* end_;
  char line_end_;
};

}  // namespace facet::io::detail
