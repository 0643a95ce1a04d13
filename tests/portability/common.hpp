#pragma once

#include <Kokkos_Core.hpp>

namespace portability {

using Exec = Kokkos::DefaultExecutionSpace;
using Memory = Exec::memory_space;
using Complex = Kokkos::complex<double>;

template <class Data>
using View = Kokkos::View<Data, Memory>;

/// Takes results that nothing reads.
template <class... Results>
void use(const Results&... /*results*/) {}

}  // namespace portability
