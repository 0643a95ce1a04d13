# shellcheck shell=bash

# check PATTERN COMMAND...: runs COMMAND on those of the files that match, if any do.
check() {
  local matches
  mapfile -t matches < <(printf '%s\n' "${files[@]}" | grep -E "$1")
  ((${#matches[@]} == 0)) || "${@:2}" "${matches[@]}" || failed=yes
}

python_module() { "$FACET_PYTHON" -m "$@"; }

format_cpp() {
  need_program clang-format-19
  clang-format-19 --dry-run -Werror "$@"
}

check_shell() {
  need_program shellcheck
  # The parts of dev share its variables, so they are checked through it.
  printf '%s\n' "${@/#.dev\/*.sh/dev}" | sort -u |
    xargs -d '\n' shellcheck --external-sources --check-sourced
}

# The sources as the build groups them, which saves reading Kokkos's headers for each.
units() {
  "$FACET_PYTHON" -c 'import json, sys; print(*{c["file"] for c in json.load(sys.stdin)}, sep="\n")' \
    <build/lint/compile_commands.json | grep -v '\.hpp\.cpp$'
  echo tests/package/consumer/consumer.cpp
}

# A file that is no unit of this build takes the flags of its nearest neighbour, whose include
# paths can differ.
tidy_cpp() {
  need_compiler
  need_clang
  need_program clang-tidy-19
  need_kokkos
  need_test_libraries
  need_bench_libraries
  configure lint
  if (($# == 0)); then units; else printf '%s\n' "$@"; fi |
    xargs -d '\n' -n 1 -P "$jobs" clang-tidy-19 -p build/lint --quiet \
      --extra-arg=-fno-caret-diagnostics --extra-arg=-Wno-deprecated-declarations \
      --extra-arg="-I$PWD/tests" --extra-arg="-I$PWD/src"
}

# lint [FILE...]: every linter runs, so that one pass shows all faults.
lint() {
  local files=("$@") failed='' file
  for file in "$@"; do [[ -f $file ]] || fail "$file is not a file"; done
  if (($# == 0)); then
    mapfile -t files < <(find dev .dev .ci -type f
      find . -path ./build -prune -o -path './.*' -prune -o -type f -printf '%P\n' |
        grep -E '^(include|src|tests|bench|examples|docs|cmake|spack)/')
  fi
  need_python
  check '\.([ch]pp|cu)$' format_cpp
  check '^(include|src)/.*\.[ch]pp$' "$FACET_PYTHON" .dev/layers.py
  check '^(dev|\.ci/run|\.dev/(qemu|gpu/nvcc)|.*\.sh)$' check_shell
  check '\.py$' python_module ruff format --quiet --diff
  check '\.py$' python_module ruff check --quiet
  check '^(bench|examples|src|\.dev)/.*\.py$' python_module mypy --strict --explicit-package-bases \
    --no-error-summary
  if (($# == 0)); then tidy_cpp "$@" || failed=yes; else check '\.[ch]pp$' tidy_cpp; fi
  [[ ! $failed ]] || fail "the linters found faults"
  say "no faults in ${#files[@]} files"
}
