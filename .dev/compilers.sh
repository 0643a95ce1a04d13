# shellcheck shell=bash
# The compilers of the variants. Each is taken from PATH, or else from a registry into the cache.

# use_own_runtime PREFIX: makes the programs in PREFIX load the C and C++ runtime that lies there.
use_own_runtime() {
  local loader program
  loader=$(find "$1/lib" -type f -name 'ld-*.so*')
  find "$1" -type f -executable ! -name '*.so*' | while read -r program; do
    patchelf --print-interpreter "$program" &>/dev/null || continue
    patchelf --set-interpreter "$loader" "$program"
    patchelf --force-rpath --set-rpath "$(dirname "$loader")" "$program"
  done
  # A library with a search path of its own would not inherit the program's.
  find "$1/lib" -type f -regex '.*/lib\(LLVM\|clang-cpp\)\.so.*' -exec patchelf --remove-rpath {} +
}

# unpack_compiler PREFIX PACKAGE: a compiler of Debian's sid. It compiles against the system's C
# library, so sid's headers for that are left out, as is Python, which no compilation uses.
unpack_compiler() (
  local packages
  say "unpacking $2 into $1"
  cd "$(mktemp -d -p "$scratch")" || exit
  read_suites sid || fail "found neither $2 nor a Debian mirror to take it from. Add it to PATH."
  need_program patchelf
  mapfile -t packages < <(with_dependencies "$2" | grep -Ev '^libc6-(dev|i386)$|python')
  unpack "$1" "${packages[@]}"
  use_own_runtime "$1"
)

# unpack_gcc PREFIX VERSION. GCC gets the assembler and the linker that it was built for.
unpack_gcc() {
  unpack_compiler "$1" "g++-$2"
  ln -sr "$1"/bin/{as,ld} "$(dirname "$("$1/bin/g++-$2" -print-prog-name=cc1plus)")"
}

# use_gcc VERSION
use_gcc() {
  export CXX=g++-$1
  command -v "$CXX" >/dev/null && return
  provide "$cache/gcc-$1" unpack_gcc "$cache/gcc-$1" "$1"
  CXX=$cache/gcc-$1/bin/$CXX
  # Its libstdc++ needs a newer C library than the system's. Debian's Kokkos brings one.
  export LDFLAGS="-Wl,--allow-shlib-undefined ${LDFLAGS:-}"
}

need_nvcc() {
  command -v nvcc >/dev/null || fail "found no nvcc. Add the CUDA toolkit's bin folder to PATH."
}

# Unless it is told its platform, hipcc turns into nvcc where it finds that.
unpack_hipcc() {
  unpack_compiler "$1" hipcc
  cat >"$1/hipcc" <<EOT
#!/bin/sh
export HIP_PLATFORM=amd ROCM_PATH='$1' HIP_PATH='$1' HCC_AMDGPU_TARGET=gfx90a
export HIP_CLANG_PATH='$(echo "$1"/lib/llvm-*/bin)'
export HIP_DEVICE_LIB_PATH='$(find "$1" -name ocml.bc -printf %h)'
export HIPCC_LINK_FLAGS_APPEND='-L$(find "$1" -name libamdhip64.so -printf %h) -Wl,--allow-shlib-undefined'
exec '$1/bin/hipcc' "\$@"
EOT
  chmod +x "$1/hipcc"
}

use_hipcc() {
  export CXX=hipcc
  command -v hipcc >/dev/null && return
  provide "$cache/hipcc" unpack_hipcc "$cache/hipcc"
  CXX=$cache/hipcc/hipcc
}

install_icpx() {
  command -v micromamba >/dev/null ||
    fail "found neither icpx nor micromamba, which can install it. Add either to PATH."
  say "installing Intel's compiler, which has a licence of its own, into $1"
  micromamba create --quiet --yes --prefix "$1/env" --override-channels --channel conda-forge \
    dpcpp_impl_linux-64=2025.3
}

use_icpx() {
  export CXX=icpx
  command -v icpx >/dev/null && return
  provide "$cache/icpx" install_icpx "$cache/icpx"
  CXX=$cache/icpx/env/bin/icpx
}

# The release of this system, since its libraries must suit its cross compiler.
unpack_arm_test_libraries() (
  cd "$(mktemp -d -p "$scratch")" || exit
  read_suites "$(debian_release)" || fail "found no Debian mirror to take libraries for Arm from."
  unpack "$1" libgtest-dev libgmock-dev libdlpack-dev
)

need_arm_tools() {
  need_program aarch64-linux-gnu-g++ g++-aarch64-linux-gnu
  need_program qemu-aarch64-static qemu-user-static
  architecture=arm64 provide "$cache/arm" unpack_arm_test_libraries "$cache/arm"
  search_first "$cache/arm"
}
