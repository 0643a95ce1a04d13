#pragma once

#include <facet/device/facts.hpp>
#include <facet/ops/types.hpp>

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

namespace facet {

class Call;

/// One way to run an operation.
struct Kernel {
  DeviceKind kind = DeviceKind::cpu;

  /// The types that each input may have.
  std::vector<TypeSet> inputs{};

  /// The last of `inputs` stands for any number of them, or none.
  bool variadic = false;

  /// The kernel with the highest priority runs. Among equals for one kind, the last one added runs.
  int priority = 0;

  /// The type of the attribute that a call may give, if it takes one.
  const std::type_info* attribute = nullptr;

  /// How many outputs a call may give.
  int outputs = 1;

  /// Queues the work on the call's instance. Several threads may call it at once.
  std::function<void(Call&)> run{};

  /// The kernel is Facet's own. A graph fuses only those operations that have no other kernel.
  bool builtin = false;

  [[nodiscard]] bool takes(std::span<const ElementType> types) const;
};

/// Such as "GPU (f32|f64, any...), priority 1".
std::string to_string(const Kernel& kernel);

/// The kernels of each operation.
class Table {
 public:
  /// Facet's own kernels, for CPUs and GPUs, with priority 0. docs/runtime.md lists them.
  static Table builtin();

  /// Adds a kernel to an existing or a new operation. Throws `ValueError` if the kernel has nothing
  /// to run, or is variadic with no inputs.
  void add(std::string_view operation, Kernel kernel);

  /// The names of the operations, sorted.
  [[nodiscard]] std::vector<std::string> operations() const;

  /// Throws `UnknownOperationError`, as the queries below do.
  [[nodiscard]] std::span<const Kernel> kernels(std::string_view operation) const;

  /// Whether some kind of device has a kernel for inputs of these types.
  [[nodiscard]] bool supports(std::string_view operation,
                              const std::vector<ElementType>& types) const;

  /// The types that some kernel takes as that input.
  [[nodiscard]] TypeSet types(std::string_view operation, std::size_t input = 0) const;

 private:
  std::map<std::string, std::vector<Kernel>, std::less<>> kernels_;
};

}  // namespace facet
