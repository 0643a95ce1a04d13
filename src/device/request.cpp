#include <facet/core/message.hpp>
#include <facet/device/request.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <set>
#include <utility>

#include "core/parse_number.hpp"
#include "core/text.hpp"

namespace facet {
namespace {

using detail::lower_case;
using detail::message;
using detail::split;
using Words = std::vector<std::string_view>;

// All of Kokkos's and dpctl's, enabled or not, so that "hip,cuda" parses in every build.
constexpr std::array<std::string_view, 11> backends{
    "cuda", "hip",     "sycl",         "openmp", "threads",   "serial",
    "hpx",  "openacc", "openmptarget", "opencl", "level_zero"};

constexpr std::array<std::string_view, 4> keys{"job", "replica", "task", "device"};

bool is_one_of(std::span<const std::string_view> choices, std::string_view word) {
  return std::ranges::find(choices, lower_case(word)) != choices.end();
}

std::optional<DeviceKind> kind_named(std::string_view word) {
  using enum DeviceKind;
  for (const DeviceKind kind : {gpu, cpu, accelerator, custom}) {
    if (lower_case(word) == lower_case(name(kind))) return kind;
  }
  return std::nullopt;
}

/// Every word is a view into the request, so its address gives the position of a fault.
class Parser {
 public:
  explicit Parser(std::string_view request) : request_(request) {}

  [[nodiscard]] DevicePattern pattern(std::string_view text) const {
    if (text.empty()) expected("a device name or filter", text);
    const Words words = split(text, ':');
    const bool is_name = text.find('/') != std::string_view::npos || is_one_of(keys, words[0]);
    return is_name ? device_name(text) : filter(words);
  }

 private:
  [[noreturn]] void expected(std::string_view what, std::string_view found) const {
    const auto position = static_cast<std::size_t>(found.data() - request_.data());
    throw DeviceNameError(
        message("bad device name '", request_, "' at position ", position, ": expected ", what,
                ", found ", found.empty() ? std::string("nothing") : message("'", found, "'")),
        position);
  }

  [[nodiscard]] std::optional<int> number(std::string_view word) const {
    if (word == "*") return std::nullopt;
    const auto value = detail::parse_number<int>(word);
    if (!value || word.front() == '-') {
      expected(message("a number from 0 to ", std::numeric_limits<int>::max(), " or *"), word);
    }
    return value;
  }

  [[nodiscard]] std::optional<std::string> job(std::string_view word) const {
    if (word == "*") return std::nullopt;
    if (!detail::is_job_name(word)) {
      expected(message("a job's name (", detail::job_name_rule, ") or *"), word);
    }
    return std::string(word);
  }

  /// `KIND` or `KIND:N`.
  void kind_and_index(std::string_view text, DevicePattern& pattern) const {
    const std::string_view kind = text.substr(0, text.find(':'));
    pattern.kind = kind_named(kind);
    if (!pattern.kind && kind != "*") expected("GPU, CPU, ACCELERATOR, CUSTOM or *", kind);
    if (kind.size() < text.size()) pattern.index = number(text.substr(kind.size() + 1));
  }

  [[nodiscard]] DevicePattern device_name(std::string_view text) const {
    DevicePattern pattern;
    if (text == "/") return pattern;
    if (text.starts_with('/')) text.remove_prefix(1);
    std::set<std::string> seen;
    for (const std::string_view field : split(text, '/')) {
      const std::string_view word = field.substr(0, field.find(':'));
      const bool is_short = kind_named(word).has_value();  // "gpu:1" for "device:gpu:1"
      const std::string key = is_short ? "device" : lower_case(word);
      const auto value = is_short ? field : field.substr(std::min(word.size() + 1, field.size()));
      if (!is_one_of(keys, key)) expected("job, replica, task, device or a kind such as GPU", word);
      if (!seen.insert(key).second) expected(message("no second ", key), field);

      if (key == "job") pattern.job = job(value);
      if (key == "replica") pattern.replica = number(value);
      if (key == "task") pattern.task = number(value);
      if (key == "device") kind_and_index(value, pattern);
    }
    return pattern;
  }

  [[nodiscard]] DevicePattern filter(const Words& words) const {
    DevicePattern pattern;
    auto word = words.begin();
    // With both colons written, as in "cuda::1", a field may be empty.
    const auto is_open = [&] { return *word == "*" || (word->empty() && words.size() == 3); };

    if (is_one_of(backends, *word)) {
      pattern.backend = lower_case(*word++);
    } else if (is_open()) {
      ++word;
    }
    if (word != words.end() && (kind_named(*word) || is_open())) pattern.kind = kind_named(*word++);
    if (word != words.end()) {
      if (!pattern.kind && detail::is_job_name(*word)) {
        expected("backend:kind:index, such as cuda:gpu:0, openmp or cpu", *word);
      }
      if (!is_open()) pattern.index = number(*word);
      ++word;
    }
    if (word != words.end()) expected("nothing after the index", *word);
    // "GPU:1" is a name as well as a filter, and means what the name does.
    pattern.index_is_relative = pattern.index && (pattern.backend || !pattern.kind);
    return pattern;
  }

  std::string_view request_;
};

template <class T>
bool fits(const std::optional<T>& field, const T& value) {
  return !field || *field == value;
}

}  // namespace

std::vector<DevicePattern> parse_device_request(std::string_view text) {
  if (detail::trimmed(text).empty()) return {DevicePattern{}};
  const Parser parser(text);
  std::vector<DevicePattern> patterns;
  for (const std::string_view fallback : split(text, ',')) {
    patterns.push_back(parser.pattern(detail::trimmed(fallback)));
  }
  return patterns;
}

bool matches(const DevicePattern& pattern, const Device& device, std::span<const Device> machine) {
  const auto is_counted = [&](const Device& other) {
    return other.process == device.process && fits(pattern.backend, other.backend) &&
           fits(pattern.kind, other.kind);
  };
  const auto comes_before = [&](const Device& other) {
    return is_counted(other) &&
           std::pair(other.kind, other.index) < std::pair(device.kind, device.index);
  };
  const int index = pattern.index_is_relative
                        ? static_cast<int>(std::ranges::count_if(machine, comes_before))
                        : device.index;
  return fits(pattern.job, device.process.job) && fits(pattern.replica, device.process.replica) &&
         fits(pattern.task, device.process.task) && is_counted(device) &&
         fits(pattern.index, index);
}

}  // namespace facet
