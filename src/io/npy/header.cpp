#include "header.hpp"

#include <facet/array/shape.hpp>
#include <facet/core/limits.hpp>
#include <facet/core/message.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <limits>
#include <set>
#include <utility>

#include "io/text.hpp"

namespace facet::io::detail {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

/// NumPy's kind and size, such as "f8".
std::string type_code(ElementType type) {
  constexpr std::string_view letters = "biufc";
  return letters[static_cast<std::size_t>(kind_of(type))] + std::to_string(size_of(type));
}

/// The other spellings that `numpy.dtype` takes, by `ElementType`. Not "l", whose size varies.
constexpr std::array<std::array<std::string_view, 2>, ElementTypes::size> type_aliases{
    {{"?", "bool"},
     {"b", "int8"},
     {"h", "int16"},
     {"i", "int32"},
     {"q", "int64"},
     {"B", "uint8"},
     {"H", "uint16"},
     {"I", "uint32"},
     {"Q", "uint64"},
     {"e", "float16"},
     {"f", "float32"},
     {"d", "float64"},
     {"F", "complex64"},
     {"D", "complex128"}}};

/// Reads the Python dictionary that describes the array, in any spelling of it that writers use.
class DictionaryParser {
 public:
  DictionaryParser(const std::filesystem::path& path, std::string_view text)
      : path_(path), rest_(text) {}

  NpyHeader parse() {
    std::set<std::string_view> missing{"descr", "fortran_order", "shape"};
    parse_list("{", "}", [&] {
      const auto key = parse_string();
      if (missing.erase(key) == 0) fail(message("has an unknown or repeated key ", excerpt(key)));
      expect(":");
      if (key == "descr") parse_type();
      if (key == "fortran_order") parse_order();
      if (key == "shape") parse_list("(", ")", [&] { parse_extent(); });
    });
    if (!missing.empty()) fail(message("lacks the key ", excerpt(*missing.begin())));
    skip_blanks();
    if (!rest_.empty()) fail_expecting("its end");
    return header_;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw FormatError(path_, message("the header ", cause));
  }

  [[noreturn]] void fail_expecting(std::string_view what) const {
    fail(message("has ", excerpt(rest_), " in place of ", what));
  }

  [[noreturn]] void fail_on_type(std::string_view what) const {
    throw TypeError(message(path_.string(), ": cannot read ", what,
                            "; save an array of bool, integers, float16, float32, float64, "
                            "complex64 or complex128"));
  }

  void skip_blanks() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool accept(std::string_view token) {
    skip_blanks();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail_expecting(excerpt(token));
  }

  void parse_list(std::string_view open, std::string_view close, std::invocable auto parse_item) {
    expect(open);
    while (!accept(close)) {
      parse_item();
      if (!accept(",")) return expect(close);
    }
  }

  std::string_view parse_string() {
    accept("u");  // Python 2's mark of Unicode
    const bool quoted = rest_.starts_with('\'') || rest_.starts_with('"');
    const auto end = quoted ? rest_.find(rest_.front(), 1) : std::string_view::npos;
    if (end == std::string_view::npos) fail_expecting("a string");
    const auto text = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return text;
  }

  void parse_type() {
    if (accept("[")) fail_on_type("a structured array");
    const auto description = parse_string();
    auto code = description;
    if (code.find_first_of("<>=|") == 0) {
      header_.swapped = code.find_first_of("<>") == 0 && code.front() != native_order;
      code.remove_prefix(1);
    }
    for (int position = 0; position < ElementTypes::size; ++position) {
      header_.type = static_cast<ElementType>(position);
      const auto& [letter, word] = type_aliases.at(position);
      if (code == type_code(header_.type) || code == letter || code == word) return;
    }
    fail_on_type(code.starts_with('O') ? "pickled Python objects"
                                       : message("elements of type ", excerpt(description)));
  }

  void parse_order() {
    if (accept("True")) {
      header_.order = Order::fortran;
    } else if (!accept("False")) {
      fail_expecting("True or False");
    }
  }

  void parse_extent() {
    check_rank(path_, header_.shape.size() + 1);
    std::int64_t extent = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
    if (error != std::errc{} || extent < 0) fail_expecting("a length from 0 to 2^63 - 1");
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    accept("L");  // Python 2's mark of a long integer
    header_.shape.push_back(extent);
  }

  const std::filesystem::path& path_;
  std::string_view rest_;
  NpyHeader header_;
};

/// The text of the dictionary, which follows the magic string, the version and its own length.
std::string_view find_dictionary(const InputFile& file) {
  auto rest = plain_contents(file);
  const auto take = [&](std::size_t bytes) {
    if (bytes > rest.size()) throw FormatError(file.path(), "the file is cut short in its header");
    return std::exchange(rest, rest.substr(bytes)).substr(0, bytes);
  };
  if (!magic.starts_with(take(std::min(magic.size(), rest.size())))) {
    throw FormatError(file.path(),
                      message("this is no .npy file: it starts with ", excerpt(file.contents())));
  }
  const auto take_byte = [&]() -> std::size_t { return static_cast<unsigned char>(take(1)[0]); };
  const auto major = take_byte();
  const auto minor = take_byte();
  if (major < 1 || major > 3 || minor != 0) {
    throw FormatError(file.path(), message("the format's version is ", major, ".", minor,
                                           ", and only 1.0, 2.0 and 3.0 are known"));
  }
  std::size_t length = 0;
  for (int byte = 0; byte < (major == 1 ? 2 : 4); ++byte) length |= take_byte() << (8 * byte);
  return take(length);
}

}  // namespace

void check_rank(const std::filesystem::path& path, std::size_t rank) {
  if (rank <= limits::rank) return;
  throw LimitError(message(path.string(), ": the array has more than ", limits::rank,
                           " dimensions; reshape it to fewer"));
}

std::optional<std::int64_t> array_bytes(ElementType type, std::span<const std::int64_t> shape) {
  auto bytes = static_cast<std::int64_t>(size_of(type));
  bool empty = false;
  // The other extents of an empty array count too, since strides are made from them.
  for (const auto extent : shape) {
    if (extent < 0 || extent > std::numeric_limits<std::int64_t>::max() / bytes) return {};
    bytes *= std::max<std::int64_t>(extent, 1);
    empty = empty || extent == 0;
  }
  return empty ? 0 : bytes;
}

NpyHeader read_npy_header(const InputFile& file) {
  const auto dictionary = find_dictionary(file);
  auto header = DictionaryParser(file.path(), dictionary).parse();
  header.offset =
      static_cast<std::size_t>(dictionary.data() - file.contents().data()) + dictionary.size();

  const auto data = file.contents().substr(header.offset);
  const auto array =
      message("an array of ", name(header.type), " with shape ", to_string(Shape(header.shape)));
  const auto bytes = array_bytes(header.type, header.shape);
  if (!bytes) throw FormatError(file.path(), message(array, " is larger than any file"));
  if (const auto needed = static_cast<std::size_t>(*bytes); needed != data.size()) {
    const char* cause = data.size() < needed                     ? "is cut short"
                        : data.substr(needed).starts_with(magic) ? "holds more than one array"
                                                                 : "is longer than its header says";
    throw FormatError(file.path(), message("the file ", cause, ": ", array, " takes ", needed,
                                           " bytes, and ", data.size(), " follow the header"));
  }
  header.size = *bytes / static_cast<std::int64_t>(size_of(header.type));
  return header;
}

std::string format_npy_header(ElementType type, std::span<const std::int64_t> shape, Order order) {
  auto dictionary =
      message("{'descr': '", std::string{size_of(type) == 1 ? '|' : native_order}, type_code(type),
              "', 'fortran_order': ", order == Order::fortran ? "True" : "False",
              ", 'shape': ", to_string(Shape(shape)), ", }");
  // Version 1.0, whose two bytes of length are plenty. The elements start at a multiple of 64.
  constexpr std::size_t preamble = magic.size() + 4;
  dictionary.append(63 - (preamble + dictionary.size()) % 64, ' ').push_back('\n');
  const std::string version_and_length{1, 0, static_cast<char>(dictionary.size() % 256),
                                       static_cast<char>(dictionary.size() / 256)};
  return message(magic, version_and_length, dictionary);
}

}  // namespace facet::io::detail
