#include <facet/core.hpp>

#include <Kokkos_Core.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return facet::name(facet::element_type_of<float>) == "f32" ? 0 : 1;
}
