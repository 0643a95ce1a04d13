# shellcheck shell=bash
# The variants of ./dev test. Most have a preset of the same name.

variants=(test headers sanitize threads old-kokkos clang new-gcc no-unity no-march consumers released
  cuda cuda-generic cuda-old-gcc cuda-new-gcc cuda-clang hip sycl arm)

# need_variant VARIANT: provides its compiler and its Kokkos. nvcc 13.0 takes GCC up to 15.
need_variant() {
  case $1 in
    test | headers | sanitize | no-unity | no-march | consumers | released) need_kokkos ;;
    threads | old-kokkos) need_old_kokkos ;;
    clang) need_clang; need_kokkos ;;
    new-gcc) use_gcc 16; use_debian_kokkos kokkos ;;
    cuda | cuda-generic) need_nvcc; use_gcc 13; need_gpu_kokkos ;;
    cuda-old-gcc) need_nvcc; use_gcc 11; need_gpu_kokkos ;;
    cuda-new-gcc) need_nvcc; use_gcc 15; need_gpu_kokkos ;;
    cuda-clang) need_nvcc; need_clang; need_gpu_kokkos ;;
    hip) use_hipcc; need_gpu_kokkos ;;
    sycl) use_icpx; need_gpu_kokkos ;;
    arm) need_arm_tools; need_arm_kokkos ;;
    *) fail "$1 is no variant. These are: ${variants[*]}" ;;
  esac
}

# test_variant VARIANT [TARGET...]: with targets, it builds only those, and runs nothing.
test_variant() (
  local variant=$1 preset=${1/headers/test}
  shift
  need_variant "$variant"
  if [[ $variant == consumers || $variant == released ]]; then
    (($# == 0)) || fail "the variant $variant takes no targets"
    "test_$variant"
    return
  fi
  configure "$preset" -DFACET_PYTHON="$FACET_PYTHON"
  if (($#)); then
    build "$preset" --target "$@"
    return
  fi
  case $variant in
    headers) build test --target facet_headers ;;
    cuda* | hip | sycl) build "$preset" --target facet_portability -- -k 0 ;;
    threads)
      build threads --target facet_test_graph facet_test_ops
      TSAN_OPTIONS="suppressions='$PWD/.dev/threads.supp'" run_tests threads -R '^(graph|ops)$'
      ;;
    *) build "$preset"; run_tests "$preset" ;;
  esac
)
