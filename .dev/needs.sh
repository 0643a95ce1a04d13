# shellcheck shell=bash
# Programs and libraries: each is used where the machine has it, and installed where it does not.

apt_get() {
  local root=()
  ((EUID == 0)) || root=(sudo)
  "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o DPkg::Lock::Timeout=120 "$@" >&2
}

update_package_lists() {
  [[ ${lists_updated:-} ]] && return
  lists_updated=yes
  apt_get update
}

install_packages() {
  say "installing $*"
  # One dead source fails the update, yet the packages may come from another.
  update_package_lists || true
  apt_get install --no-install-recommends "$@" ||
    fail "cannot install $*. Install that as root, load a module for it, or add its prefix to" \
      "PATH or CMAKE_PREFIX_PATH."
}

# need_program PROGRAM [DEBIAN_PACKAGE...]
need_program() {
  command -v "$1" >/dev/null && return
  (($# == 1)) || shift
  install_packages "$@"
}

# cmake_finds 'PACKAGE[;VERSION]' TARGET: prints the package's folder, or nothing.
cmake_finds() {
  local log
  log=$(cmake -S .dev/probe -B "$scratch" -G Ninja -DPACKAGE="$1" -DNEEDED="$2" 2>&1) ||
    fail "CMake failed while looking for ${1%;*}:"$'\n'"$log"
  cat "$scratch/found.txt"
}

# need_library PACKAGE TARGET DEBIAN_PACKAGE...
need_library() {
  local folder
  folder=$(cmake_finds "$1" "$2")
  [[ $folder ]] || install_packages "${@:3}"
}

need_compiler() {
  [[ ${CXX:-} ]] || need_program c++ g++
  need_program cmake
  need_program ninja ninja-build
}

need_json() { need_library nlohmann_json nlohmann_json::nlohmann_json nlohmann-json3-dev; }

need_program_libraries() {
  need_json
  need_library CLI11 CLI11::CLI11 libcli11-dev
  need_program mpicxx libmpich-dev mpich
}

need_test_libraries() {
  need_program_libraries
  need_library GTest GTest::gmock libgtest-dev libgmock-dev
  need_library dlpack dlpack::dlpack libdlpack-dev
}

need_bench_libraries() {
  need_program_libraries
  need_library benchmark benchmark::benchmark libbenchmark-dev
  [[ $(cmake_finds Boost Boost::headers) ]] && return
  # A peer is measured at its best, and libboost-dev is not the newest that Debian has.
  update_package_lists || true
  local newest
  newest=$(apt-cache pkgnames libboost1 | grep -Ex 'libboost[0-9.]+-dev' | sort -V | tail -1) || true
  install_packages "${newest:-libboost-dev}"
}

# Clang's OpenMP header, which it needs to parse Kokkos, is a package of its own.
need_clang() {
  need_program clang++-19 clang-19
  clang++-19 -E -x c++ - <<<'#include <omp.h>' &>/dev/null || install_packages libomp-19-dev
}

make_python_environment() {
  say "installing Python packages into $1"
  python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
  python3 -m venv "$1"
  "$1/bin/python" -m pip install --quiet --disable-pip-version-check -r .dev/requirements.txt ||
    fail "cannot install .dev/requirements.txt. Set FACET_PYTHON to a Python that has them."
}

need_python() {
  [[ ${FACET_PYTHON:-} ]] && return
  local folder
  folder=$cache/python-$(sha256sum <.dev/requirements.txt | cut -c-12)
  provide "$folder" make_python_environment "$folder"
  FACET_PYTHON=$folder/bin/python
}
