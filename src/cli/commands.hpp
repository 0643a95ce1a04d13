#pragma once

#include <optional>
#include <string>
#include <vector>

// The program's commands. Values arrive as they were typed, and a bad one is a `facet::Error`.

namespace facet::cli {

struct DevicesArguments {
  std::vector<std::string> require, exclude;
  bool json = false;
};

/// One use of `--axis` or of an option for an axis.
struct AxisOption {
  std::string name;
  std::vector<std::string> values;
};

/// `--device` and `--soft-placement`.
struct DeviceChoice {
  std::string request;
  bool soft = false;
};

struct HistArguments {
  std::vector<std::string> inputs;
  std::vector<AxisOption> axis_options;  ///< In the order in which they were given.
  std::optional<std::string> weights, where, output;
  DeviceChoice device;
  bool json = false;
};

struct EvalArguments {
  std::string expression;
  std::vector<std::string> bindings;
  std::optional<std::string> output;
  DeviceChoice device;
  bool explain = false;
};

void run_eval(const EvalArguments& arguments);
void run_devices(const DevicesArguments& arguments);
void run_hist(const HistArguments& arguments);

/// Throws if any write has failed. A command calls it before its device shuts down, which can
/// change `errno`.
void flush_standard_output();

}  // namespace facet::cli
