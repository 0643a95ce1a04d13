# shellcheck shell=bash
# Packages of other Debian suites and architectures, unpacked into private prefixes. The system is
# left as it is.

debian_release() { sed -n 's/^VERSION_CODENAME=//p' /etc/os-release; }

# private_apt PROGRAM ARGUMENT...: apt on the sources, lists and cache in the current folder. It takes
# no package for installed, and works for $architecture if that is set.
private_apt() {
  local target=${architecture:-$(dpkg --print-architecture)}
  "$1" -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=- \
    -o Dir::State::Lists="$PWD/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$PWD/cache" \
    -o APT::Architecture="$target" -o APT::Architectures="$target" \
    -o APT::Sandbox::User="$(id -un)" -o Acquire::Retries=3 "${@:2}"
}

# Until apt has fetched its lists, it knows no labels, and the release's name has to do.
# shellcheck disable=SC2016 # apt expands the field
debian_mirror() {
  {
    apt-get indextargets --format '$(REPO_URI)' 'Label: Debian'
    apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Component: main' \
      "Release: $(debian_release)"
  } | sed -n 1p
}

# read_suites SUITE...: fetches their lists into the current folder. It fails on other systems.
read_suites() {
  local mirror suite
  mkdir -p lists/partial cache
  grep -qsx ID=debian /etc/os-release && mirror=$(debian_mirror) && [[ $mirror ]] &&
    for suite; do echo "deb $mirror $suite main"; done >sources.list &&
    private_apt apt-get update --error-on=any
}

with_dependencies() {
  private_apt apt-get install --simulate --no-install-recommends "$@" | awk '$1 == "Inst" { print $2 }'
}

# unpack FOLDER PACKAGE...: the packages' /usr becomes FOLDER.
unpack() {
  local folder=$1 package
  private_apt apt-get download "${@:2}"
  mkdir -p "$folder"
  for package in ./*.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar -x --strip-components=2 -C "$folder" ./usr
    rm "$package"
  done
}
