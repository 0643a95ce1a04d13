#include <facet/core/message.hpp>

#include <array>
#include <charconv>

namespace facet::detail {

std::string to_text(double value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

}  // namespace facet::detail
