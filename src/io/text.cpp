#include "text.hpp"

#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/text.hpp"

namespace facet::io::detail {

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string printable(std::string_view text) {
  const auto valid = nlohmann::json::parse(json_string(text)).get<std::string>();
  std::string shown;
  for (std::string_view rest = valid; !rest.empty();) {
    const auto lead = static_cast<unsigned char>(rest[0]);
    const auto letter = rest.substr(0, lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4);
    // The last two are no characters, and XML refuses them.
    const bool control = lead < 0x20 || (letter >= "\x7f" && letter <= "\xc2\x9f") ||
                         letter == "\xef\xbf\xbe" || letter == "\xef\xbf\xbf";
    shown += control ? "\xef\xbf\xbd" : letter;
    rest.remove_prefix(letter.size());
  }
  return shown;
}

std::string printable_lines(std::string_view text) {
  return facet::detail::join_text(facet::detail::split(text, '\n'), "\n", printable);
}

std::string excerpt(std::string_view bytes) {
  constexpr std::size_t longest = 40;
  std::string text = "'";
  for (const unsigned char c : bytes.substr(0, longest)) {
    constexpr std::string_view hex = "0123456789abcdef";
    if (c >= ' ' && c <= '~') {
      text += static_cast<char>(c);
    } else {
      text += {'\\', 'x', hex[c / 16], hex[c % 16]};
    }
  }
  return text + (bytes.size() > longest ? "...'" : "'");
}

std::string_view plain_contents(const InputFile& file) {
  constexpr std::string_view utf16 = "the file is in UTF-16; save it as UTF-8";
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> marks{
      {{"\x1f\x8b", "the file is compressed; unpack it with gzip or tar"},
       {"BZh", "the file is compressed; unpack it with bzip2 or tar"},
       {"PK", "this is a zip archive, such as .npz; unzip it"},
       {"\x89HDF", "this is an HDF5 file, which Facet does not read"},
       {"\xff\xfe", utf16},
       {"\xfe\xff", utf16}}};
  if (file.contents().empty()) throw FormatError(file.path(), "the file is empty");
  for (const auto& [mark, cause] : marks) {
    if (file.contents().starts_with(mark)) throw FormatError(file.path(), cause);
  }
  return file.contents();
}

}  // namespace facet::io::detail
