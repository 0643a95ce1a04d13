#include "text.hpp"

#include <nlohmann/json.hpp>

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

std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char& byte : printable(text)) {
    escaped += byte == '&'   ? "&amp;"
               : byte == '<' ? "&lt;"
               : byte == '>' ? "&gt;"
                             : std::string_view(&byte, 1);
  }
  return escaped;
}

}  // namespace facet::io::detail
