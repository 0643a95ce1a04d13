# shellcheck shell=bash
# What the parts of ./dev share.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/facet

say() { printf 'dev: %s\n' "$*" >&2; }

fail() {
  say "$@"
  exit 1
}

# provide FOLDER COMMAND...: runs COMMAND to fill FOLDER, unless an earlier run did so to the end.
provide() {
  local folder=$1
  shift
  [[ -e $folder/.complete ]] && return
  mkdir -p "$(dirname "$folder")"
  (
    flock 9
    [[ -e $folder/.complete ]] && exit
    rm -rf "$folder"
    mkdir "$folder"
    "$@" >&2
    touch "$folder/.complete"
  ) 9<"$(dirname "$folder")"
}

# search_first PREFIX: CMake looks for packages there before anywhere else.
search_first() { export CMAKE_PREFIX_PATH=$1${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}; }
