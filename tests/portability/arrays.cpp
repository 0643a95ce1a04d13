// The templates of devices, arrays, their files and the operations on them.

#include <facet/array.hpp>
#include <facet/array/dlpack.hpp>
#include <facet/device.hpp>
#include <facet/graph.hpp>
#include <facet/io.hpp>
#include <facet/ops.hpp>

#include <vector>

#include "common.hpp"

namespace portability {

void choose_devices(const facet::Device& device, facet::ElementType type) {
  using Host = facet::DeviceWith<facet::Aspect::cpu | facet::Aspect::fp64>;
  use(Kokkos::View<double*, Host>("on the host", 1),
      facet::has_device_with<facet::Aspects{facet::Aspect::gpu}>);
  facet::visit(device, [](const auto& exec) { exec.fence(); });
  facet::visit(type, [](auto tag) { use(tag); });
}

void wrap_views(const Exec& exec, const View<double**>& field, const View<Complex>& scalar) {
  const facet::Array array(exec, field);
  use(array.view<const double**>(exec), array.view<double**, Kokkos::LayoutLeft>(exec),
      array.to_vector<double>(), facet::Array(exec, scalar).item<Complex>(),
      facet::Array::from_values(exec, std::vector{1, 2}),
      facet::from_dlpack(exec, facet::to_dlpack(exec, array)));

  const facet::Buffer buffer(exec, field);
  use(buffer.view<double, Memory>(), facet::Mapping<const double>(buffer));

  facet::io::write_npy(exec, "field.npy", field);
  facet::io::write_npy(exec, "row.npy", Kokkos::subview(field, 0, Kokkos::ALL));
  use(facet::io::NpyFile("field.npy").values<double>());
}

/// An operation of the user's own, which computes in half precision on the device.
void scale(facet::Call& call) {
  const auto& exec = std::get<Exec>(call.instance());
  const facet::Array input = call.input(0);
  const float factor = *call.attribute<float>();
  const auto x = input.view<const facet::Float16*>(exec);
  const auto y = call.output(input.type(), input.shape()).view<facet::Float16*>(exec);
  Kokkos::parallel_for(
      Kokkos::RangePolicy(exec, 0, x.size()),
      KOKKOS_LAMBDA(std::size_t i) { y(i) = facet::Float16(factor * static_cast<float>(x(i))); });
}

void call_operations(facet::Context& context, const facet::Array& x) {
  context.add("scale", {.inputs = {facet::ElementType::f16}, .run = scale});
  use(context.call("multiply", {x, 2}), context.call("add", {x, Complex(0, 1)}));
}

}  // namespace portability
