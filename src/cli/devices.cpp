#include <facet/core/message.hpp>
#include <facet/device/select.hpp>

#include <cmath>
#include <iostream>
#include <nlohmann/json.hpp>

#include "commands.hpp"

namespace facet::cli {
namespace {

using detail::message;

nlohmann::ordered_json to_json(const Device& device) {
  auto aspects = nlohmann::ordered_json::array();
  for (const Aspect aspect : device.aspects.list()) aspects.push_back(name(aspect));
  nlohmann::ordered_json facts{{"name", device.name},
                               {"score", device.score},
                               {"aspects", aspects},
                               {"kind", name(device.kind)},
                               {"index", device.index},
                               {"backend", device.backend},
                               {"model", device.model},
                               {"memory", device.memory},
                               {"scratch", device.scratch},
                               {"concurrency", device.concurrency},
                               {"compute_units", device.compute_units}};
  if (device.ordinal) facts["ordinal"] = *device.ordinal;
  if (!device.obstacle.empty()) facts["obstacle"] = device.obstacle;
  return facts;
}

void print(const Device& device) {
  const double gibibytes = std::round(static_cast<double>(device.memory) / 0x1p30 * 10) / 10;
  std::cout << message(device.name, "\n  ", device.model, " (", device.backend, ")\n  score ",
                       device.score, ", concurrency ", device.concurrency, ", memory ", gibibytes,
                       " GiB, scratch ", device.scratch / 1024, " KiB\n");
  std::string line = " ";
  for (const Aspect aspect : device.aspects.list()) {
    if (line.size() + name(aspect).size() >= 80) std::cout << std::exchange(line, " ") << '\n';
    line += message(" ", name(aspect));
  }
  std::cout << line << '\n';
  if (!device.obstacle.empty()) std::cout << "  not usable: " << device.obstacle << '\n';
}

}  // namespace

void run_devices(const DevicesArguments& arguments) {
  const bool all = arguments.require.empty() && arguments.exclude.empty();
  const auto listed = all ? devices() : select_devices(arguments.require, arguments.exclude);
  if (!arguments.json) {
    for (const Device& device : listed) print(device);
    return;
  }
  auto list = nlohmann::ordered_json::array();
  for (const Device& device : listed) list.push_back(to_json(device));
  std::cout << list.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) << '\n';
}

}  // namespace facet::cli
