#pragma once

#include <facet/graph.hpp>
#include <facet/io/npy.hpp>

#include <Kokkos_Core.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "commands.hpp"

// What the commands that compute have in common.

namespace facet::cli {

/// Runs Kokkos on the device that placement gives.
class Runtime {
 public:
  explicit Runtime(const DeviceChoice& choice);

  [[nodiscard]] Context& context() { return context_; }
  [[nodiscard]] const Device& device() const { return device_; }

 private:
  Table table_ = Table::builtin();
  Device device_;
  Kokkos::ScopeGuard kokkos_;
  Context context_;
};

struct Binding {
  std::string name, path;
};

/// Splits text of the form NAME=FILE. Any other text gives nothing.
std::optional<Binding> binding_in(const std::string& text);

/// Upper and lower case count as the same.
bool has_extension(std::string_view path, std::string_view extension);

/// The whole file as an array, valid until its next read. Unless the file is flat, `shape` differs
/// from the file's own only by extents of 1.
Array whole_array(io::NpyFile& file, const Shape& shape);

}  // namespace facet::cli
