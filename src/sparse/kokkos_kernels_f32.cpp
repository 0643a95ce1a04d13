#include "kokkos_kernels.hpp"

namespace facet::sparse::detail {

template Multiplier through_kokkos_kernels<float, 1>(const Instance&, const Matrix&, bool,
                                                     const Multiplier&);
template Multiplier through_kokkos_kernels<float, 2>(const Instance&, const Matrix&, bool,
                                                     const Multiplier&);
template Multiplier through_kokkos_kernels<Kokkos::complex<float>, 1>(const Instance&,
                                                                      const Matrix&, bool,
                                                                      const Multiplier&);

}  // namespace facet::sparse::detail
