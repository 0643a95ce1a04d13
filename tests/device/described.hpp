#pragma once

#include <facet/device/facts.hpp>

#include <gmock/gmock.h>

#include <cstdint>
#include <string>
#include <vector>

// Machines that exist only as descriptions.
namespace facet::test {

using Machine = std::vector<Device>;

inline constexpr std::uint64_t gib = std::uint64_t{1} << 30;

inline Device cpu(int index, const std::string& backend, int threads, const Process& process = {}) {
  return described({.process = process,
                    .index = index,
                    .backend = backend,
                    .scratch = 32768,
                    .concurrency = threads,
                    .aspects = {"fp64", "host_debuggable"}});
}

inline Device gpu(int index, int concurrency, Aspects aspects = {}, const Process& process = {}) {
  return described({.process = process,
                    .kind = DeviceKind::gpu,
                    .index = index,
                    .backend = "cuda",
                    .ordinal = index,
                    .scratch = 40000,
                    .concurrency = concurrency,
                    .aspects = aspects});
}

inline Machine cpu_only() { return {cpu(1, "serial", 1), cpu(0, "openmp", 64)}; }

/// By score: GPU 2, 3, 0, 1, then CPU 0, 1.
inline Machine four_gpus() {
  return {cpu(1, "serial", 1),           cpu(0, "openmp", 64),
          gpu(0, 160'000, {"fp64"}),     gpu(1, 20'000, {"fp16", "fp64", "emulated"}),
          gpu(2, 270'000, Aspect::fp16), gpu(3, 220'000, {"fp16", "fp64"})};
}

/// The end of the name, such as "GPU:1".
inline std::string short_name(const Device& device) {
  return device.name.substr(device.name.find("device:") + 7);
}

inline std::string short_names(const Machine& machine) {
  std::string text;
  for (const Device& device : machine)
    text.append(text.empty() ? "" : " ").append(short_name(device));
  return text;
}

/// Matches a call that throws `Exception` with all of `parts` in its message.
template <class Exception, class... Parts>
auto throws_with(const Parts&... parts) {
  return testing::ThrowsMessage<Exception>(testing::AllOf(testing::HasSubstr(parts)...));
}

}  // namespace facet::test
