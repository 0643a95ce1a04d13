# shellcheck shell=bash
# Kokkos and Kokkos Kernels for a machine that has none: the binary packages of Debian's development
# suites, unpacked into a private prefix. The system is left as it is.

# The name of a library's package holds its version, so it is read from the development package.
library_package_of() {
  private_apt apt-cache depends "$1" | awk '$1 == "Depends:" && $2 ~ /kokkos.*[0-9]$/ { print $2 }'
}

# Kokkos needs a newer C and C++ runtime than the system's. With the linker told so by Kokkos's own
# target, neither Facet nor its users have to know.
mend_kokkos_package() {
  local prefix=$1 config targets library
  config=$(find "$prefix" -name KokkosConfig.cmake)
  targets=$(dirname "$config")/KokkosTargets
  # shellcheck disable=SC2016 # CMake expands the variable
  sed -i 's|"/usr/include|"${_IMPORT_PREFIX}/include|' "$targets.cmake"
  # Debian leaves out the archives that hold no code.
  sed -n 's|.*\(/lib/[^"]*\.a\)".*|\1|p' "$targets"-*.cmake | while read -r library; do
    [[ -e $prefix$library ]] || printf '!<arch>\n' >"$prefix$library"
  done
  local linker kokkos_library
  linker=$(find "$prefix/runtime" -type f -name 'ld-*.so*')
  kokkos_library=$(find "$prefix/lib" -type f -name '*kokkoscore.so*')
  cat >>"$config" <<EOT
set_property(TARGET Kokkos::kokkoscore APPEND PROPERTY INTERFACE_LINK_OPTIONS
  [[LINKER:--dynamic-linker=$linker]]
  [[LINKER:-rpath=$(dirname "$linker"):$(dirname "$kokkos_library")]]
  LINKER:--disable-new-dtags LINKER:--allow-shlib-undefined)
EOT
}

# Debian compiles Kokkos Kernels for Serial alone. Without its instantiations, it serves any space.
make_kernels_header_only() {
  local prefix=$1 config version
  config=$(find "$prefix/include" -name KokkosKernels_config.h)
  find "$prefix/include" -path '*/generated_specializations_hpp/*' -type f -exec truncate -s 0 {} +
  sed -i -E '/^#define KOKKOSKERNELS_(INST_|TEST_ETI|ENABLE_(TPL_|HOST_ONLY|SUPERNODAL))/d' "$config"
  version=$(awk '$2 ~ /^KOKKOSKERNELS_VERSION_/ { print $3 }' "$config" | paste -sd.)
  local package=$prefix/lib/cmake/KokkosKernels
  mkdir -p "$package"
  cat >"$package/KokkosKernelsConfig.cmake" <<EOT
include(CMakeFindDependencyMacro)
find_dependency(Kokkos)
if(NOT TARGET Kokkos::kokkoskernels)
  add_library(Kokkos::kokkoskernels INTERFACE IMPORTED)
  target_include_directories(Kokkos::kokkoskernels INTERFACE [[$(dirname "$config")]])
  target_link_libraries(Kokkos::kokkoskernels INTERFACE Kokkos::kokkos)
endif()
EOT
  cat >"$package/KokkosKernelsConfigVersion.cmake" <<EOT
set(PACKAGE_VERSION $version)
if(PACKAGE_VERSION VERSION_GREATER_EQUAL PACKAGE_FIND_VERSION)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()
EOT
}

# unpack_kokkos PREFIX KOKKOS_PACKAGE KERNELS_PACKAGE
unpack_kokkos() (
  local prefix=$1 kokkos=$2 kernels=$3
  say "unpacking Kokkos and Kokkos Kernels into $prefix"
  cd "$(mktemp -d -p "$scratch")" || exit
  read_suites sid experimental ||
    fail "found neither Kokkos nor a Debian mirror to take it from. Get Kokkos 4.5 or later from a" \
      "module, Spack (spack install kokkos kokkos-kernels) or source, and add it to CMAKE_PREFIX_PATH."
  unpack "$prefix" "$kokkos" "$(library_package_of "$kokkos")"
  unpack "$prefix/runtime" libc6 libstdc++6 libgomp1 libgcc-s1
  unpack "$PWD/kernels" "$kernels"
  mv kernels/include/trilinos "$prefix/include/kokkos-kernels"
  mend_kokkos_package "$prefix"
  make_kernels_header_only "$prefix"
)

# use_private_kokkos FOLDER KOKKOS_PACKAGE KERNELS_PACKAGE
use_private_kokkos() {
  provide "$cache/$1" unpack_kokkos "$cache/$1" "$2" "$3"
  search_first "$cache/$1"
  unset Kokkos_ROOT KokkosKernels_ROOT
}

kokkos_folder() { cmake_finds 'Kokkos;4.5' Kokkos::kokkos; }

# use_debian_kokkos FOLDER: the newest release that Debian has.
use_debian_kokkos() {
  use_private_kokkos "$1" libkokkos-dev libtrilinos-kokkos-kernels-dev/experimental
}

# Leaves a Kokkos where CMake finds it: the user's own if there is one.
need_kokkos() {
  local folder
  folder=$(kokkos_folder)
  [[ $folder ]] || use_debian_kokkos kokkos
}

# The Kokkos inside Debian's Trilinos lags behind, and has Serial alone.
need_old_kokkos() {
  use_private_kokkos old-kokkos libtrilinos-kokkos-dev/sid libtrilinos-kokkos-kernels-dev/sid
}

# No registry has a Kokkos that was built for a GPU, so .dev/gpu makes a package of Debian's headers.
need_gpu_kokkos() {
  use_debian_kokkos kokkos
  export FACET_KOKKOS_PREFIX=$cache/kokkos
  search_first "$PWD/.dev/gpu"
}

need_arm_kokkos() { architecture=arm64 use_debian_kokkos arm-kokkos; }
