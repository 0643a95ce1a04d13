# shellcheck shell=bash
# Checks that are too slow for CI, and need more than a preset.

# consume NAME OPTION...: builds and runs a project that takes in Facet's source.
consume() {
  local folder=build/consumers/$1
  say "a consumer by $1"
  cmake -S tests/package/parent -B "$folder" -G Ninja "${@:2}" >"$folder.log"
  build "consumers/$1"
  OMP_PROC_BIND=false "$folder/consumer"
}

test_consumers() {
  need_program git
  rm -rf build/consumers
  mkdir -p build/consumers
  consume add_subdirectory -DFOLDER="$PWD" -DBUILD_SHARED_LIBS=ON
  consume FetchContent -DREPOSITORY="file://$PWD" -DCOMMIT="$(git rev-parse HEAD)"
  configure release
  cpack --config build/release/CPackSourceConfig.cmake -B "$scratch" >&2
  tar -xf "$scratch"/facet-*.tar.gz -C build/consumers
  consume archive -DFOLDER="$(echo "$PWD"/build/consumers/facet-*)"
}

# fuzz SECONDS. What it learns stays in the build folder, as does any input that fails.
fuzz() {
  [[ $(clang++-19 -print-file-name="libclang_rt.fuzzer-$(uname -m).a") == /* ]] ||
    install_packages libclang-rt-19-dev
  configure fuzz
  build fuzz --target facet_fuzz
  local seeds
  for seeds in tests/fuzz/seeds/*; do
    mkdir -p "build/fuzz/corpus/${seeds##*/}"
    FACET_FUZZ=${seeds##*/} build/fuzz/tests/fuzz/facet_fuzz -max_total_time="$1" -timeout=10 \
      -verbosity=0 -print_final_stats=1 -artifact_prefix=build/fuzz/ \
      "build/fuzz/corpus/${seeds##*/}" "$seeds"
  done
}
