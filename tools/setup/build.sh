# shellcheck shell=bash
# Configures and builds with Meson. Source it with $root set to the repository.

# shellcheck source=tools/setup/packages.sh
source "${root:?}/tools/setup/packages.sh"

# shellcheck disable=SC2034  # for the scripts that source this one
cache=${XDG_CACHE_HOME:-${HOME:-/nonexistent}/.cache}/tipstaff

# One unit for each target: most of a C++ file's compile time goes on headers that all share.
unity_options=(-Dunity=on -Dunity_size=64)
optimised_options=("${unity_options[@]}" -Ddebug=false -Doptimization=2)

# Runs a command while no other script builds in the folder. No program inherits the lock.
with_lock() {
  local folder=$1
  shift
  mkdir -p "$folder"
  {
    if ! flock --nonblock 9; then
      say "waiting for another build in $folder"
      flock 9
    fi
    "$@" 9>&-
  } 9>>"$folder/.lock"
}

# Paths are made relative for ccache, so that a clone in another folder finds the same objects.
with_toolchain() (
  export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
  if command -v mold >/dev/null; then export CXX_LD=${CXX_LD:-mold}; fi
  "$@" </dev/null
)

# Whether the folder was set up for this checkout, rather than copied or moved along with one.
is_configured() {
  [[ -f $1/build.ninja ]] &&
    grep -qF "\"source\": \"$root\"" "$1/meson-info/meson-info.json" 2>/dev/null
}

# configure FOLDER OPTION...
configure() {
  local folder=$1 again=()
  shift

  if ! is_configured "$folder"; then
    rm -rf "$folder/meson-private" "$folder/build.ninja"
  elif [[ -f $folder/.options && $(<"$folder/.options") == "$*" ]]; then
    return 0
  else
    again=(--reconfigure)
  fi

  rm -f "$folder/.options" "$folder/.built"
  if ! with_toolchain meson setup "${again[@]}" "$@" "$folder" "$root" >"$folder/setup.log" 2>&1; then
    tail -n 20 "$folder/setup.log" >&2
    say "could not set up the build. tools/packages.txt lists what it needs"
    return 1
  fi
  echo "$*" >"$folder/.options"
}

# The configuration in which the programs are tested and linted.
configure_for_tests() {
  configure "$root/build" "${optimised_options[@]}" -Dtests=true -Dwerror=true
}

# targets FOLDER PATTERN: the targets whose whole name matches.
targets() {
  ninja -C "$1" -t targets all | sed -nE "s#^($2): .*#\\1#p"
}

# compile FOLDER [TARGET...]. A unit can take gigabytes, so there is one job for each core.
compile() {
  local folder=$1
  shift
  with_toolchain ninja -C "$folder" -j "$(nproc)" -k 0 "$@"
}

# compile_matching FOLDER PATTERN
compile_matching() {
  local names
  compile "$1" build.ninja >/dev/null || return
  mapfile -t names < <(targets "$1" "$2")
  compile "$1" "${names[@]}"
}
