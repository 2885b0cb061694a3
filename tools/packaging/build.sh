# shellcheck shell=bash
# What tools/install and tools/package share. Source it with $root set to the repository.

# shellcheck source=tools/setup/build.sh
source "${root:?}/tools/setup/build.sh"

fail() {
  say "$*"
  exit 1
}

# Builds all that is installed, in $root/build.
build_installable() {
  if ! mkdir -p "$root/build" || [[ ! -w $root/build ]]; then
    fail "cannot write to $root/build: use a clone of your own"
  fi
  "$root/tools/tipstaff" --version >/dev/null
  with_lock "$root/build" compile "$root/build" installable >&2
}

# check_built FOLDER
check_built() {
  [[ -f $1/tools/packaging/tipstaff.1 ]] ||
    fail "$1 holds no finished build. Run: ninja -C $1 installable"
}
