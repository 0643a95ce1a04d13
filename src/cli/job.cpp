#include "job.hpp"

#include <facet/device.hpp>

#include <utility>
#include <vector>

#include "core/text.hpp"

namespace facet::cli {
namespace {

/// The device is chosen before Kokkos starts, because Kokkos must start on that GPU.
Device place_evaluation(const DeviceChoice& choice, const Table& table) {
  const PlacementQuery query{
      .operation = "evaluate", .request = choice.request, .soft = choice.soft};
  const std::vector<Device> machine = devices();
  return machine[place(machine, table.kernels(query.operation), query).device];
}

}  // namespace

Runtime::Runtime(const DeviceChoice& choice)
    : device_(place_evaluation(choice, table_)),
      kokkos_(initialization_settings(device_).set_disable_warnings(true)),
      context_({}, std::move(table_)) {}

std::optional<Binding> binding_in(const std::string& text) {
  const std::size_t sign = text.find('=');
  if (sign == std::string::npos || text[sign + 1] == '=') return std::nullopt;
  Binding binding{text.substr(0, sign), text.substr(sign + 1)};
  return is_identifier(binding.name) ? std::optional(std::move(binding)) : std::nullopt;
}

bool has_extension(std::string_view path, std::string_view extension) {
  return detail::lower_case(path).ends_with(extension);
}

Array whole_array(io::NpyFile& file, const Shape& shape) {
  const Order order = file.order();
  return Array::wrap(Kokkos::DefaultHostExecutionSpace(), file.read(0, file.size(), file.order()),
                     file.type(), shape, contiguous_strides(shape, order));
}

}  // namespace facet::cli
