# A Kokkos with Serial and the back end GPU_BACKEND, against which code compiles but does not link.
# Debian's package in KOKKOS_PREFIX has the headers of every back end. Only the five headers that
# Kokkos's own build generates must differ, so new ones go before them on the include path.

if(TARGET Kokkos::kokkos)
  return()
endif()

# The options are those that Kokkos's own package exports for an H100, an MI250X and any SYCL device.
if(GPU_BACKEND STREQUAL "CUDA")
  set(Kokkos_CXX_COMPILER_ID NVIDIA)
  set(gpu_macros KOKKOS_ARCH_HOPPER KOKKOS_ARCH_HOPPER90)
  set(gpu_options -arch=sm_90 --extended-lambda -Wext-lambda-captures-this)
elseif(GPU_BACKEND STREQUAL "HIP")
  set(Kokkos_CXX_COMPILER_ID HIPCC)
  set(gpu_macros KOKKOS_ARCH_AMD_GPU KOKKOS_ARCH_AMD_GFX90A)
  set(gpu_options -xhip --offload-arch=gfx90a -fno-gpu-rdc)
elseif(GPU_BACKEND STREQUAL "SYCL")
  set(Kokkos_CXX_COMPILER_ID IntelLLVM)
  set(gpu_options -fsycl -fno-sycl-rdc -fsycl-unnamed-lambda -fno-sycl-id-queries-fit-in-int
                  -fsycl-dead-args-optimization)
endif()
set(Kokkos_DEVICES ${GPU_BACKEND} SERIAL)
set(Kokkos_ENABLE_${GPU_BACKEND} ON)
set(Kokkos_ENABLE_SERIAL ON)

set(gpu_headers ${CMAKE_BINARY_DIR}/kokkos)
function(write_header name)
  list(JOIN ARGN "\n" lines)
  file(CONFIGURE OUTPUT ${gpu_headers}/${name} CONTENT "#pragma once\n${lines}\n")
endfunction()

list(APPEND gpu_macros KOKKOS_ENABLE_SERIAL KOKKOS_ENABLE_${GPU_BACKEND})
list(TRANSFORM gpu_macros PREPEND "#define ")
string(REPLACE CUDA Cuda setup_name ${GPU_BACKEND})
write_header(KokkosCore_config.h "#include_next <KokkosCore_config.h>" "#undef KOKKOS_ENABLE_OPENMP"
             ${gpu_macros})
write_header(KokkosCore_Config_SetupBackend.hpp "#include <setup/Kokkos_Setup_${setup_name}.hpp>")
write_header(KokkosCore_Config_FwdBackend.hpp "#include <fwd/Kokkos_Fwd_SERIAL.hpp>"
             "#include <fwd/Kokkos_Fwd_${GPU_BACKEND}.hpp>")
write_header(KokkosCore_Config_DeclareBackend.hpp "#include <decl/Kokkos_Declare_SERIAL.hpp>"
             "#include <decl/Kokkos_Declare_${GPU_BACKEND}.hpp>")
write_header(desul/atomics/Config.hpp "#define DESUL_ATOMICS_ENABLE_${GPU_BACKEND}")

add_library(Kokkos::kokkos INTERFACE IMPORTED)
target_include_directories(Kokkos::kokkos INTERFACE ${gpu_headers} ${KOKKOS_PREFIX}/include/kokkos)
target_compile_options(Kokkos::kokkos INTERFACE ${gpu_options} ${GPU_OPTIONS})
set(CMAKE_CXX_LINK_EXECUTABLE "<CMAKE_COMMAND> -E touch <TARGET>")
