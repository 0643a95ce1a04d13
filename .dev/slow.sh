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

# What the manual and the examples of release 0.1 show must work with today's package. The test
# manual_text is left out, since it compares that manual with the headers of its own time.
test_released() {
  local release=cb09ae76ab5d5127946f9d666ed9a16347f18934 folder=$PWD/build/released
  need_program git
  rm -rf "$folder"
  mkdir -p "$folder/source"
  git archive "$release" | tar -x -C "$folder/source"
  cp tests/released/CMakeLists.txt "$folder/source"
  install_facet "$folder/prefix"
  cmake -S "$folder/source" -B "$folder" -G Ninja -DFacet_ROOT="$folder/prefix" >"$folder.log"
  build released
  run_tests released --exclude-regex manual_text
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
