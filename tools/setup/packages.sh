# shellcheck shell=bash
# Installs what tools/packages.txt lists. Source it with $root set to the repository.

say() {
  printf 'tipstaff: %s\n' "$*" >&2
}

# One line for each package of the groups given.
packages_in() {
  local group wanted
  while read -r group wanted; do
    if [[ -n $group && " $* " == *" $group "* ]]; then echo "$wanted"; fi
  done <"${root:?}/tools/packages.txt"
}

# Whether one alternative of "a | b (>= 1)" is installed.
is_installed() {
  local alternatives alternative name least status version
  IFS='|' read -ra alternatives <<<"$1"

  for alternative in "${alternatives[@]}"; do
    read -r name _ least <<<"${alternative%)*}"
    while read -r status version; do
      if [[ $status == installed ]] && dpkg --compare-versions "$version" ge "$least"; then
        return 0
      fi
    done < <(dpkg-query --show --showformat='${db:Status-Status} ${Version}\n' "$name" 2>/dev/null)
  done
  return 1
}

# Elsewhere than on Debian and its derivatives, the build itself reports what is missing.
install_packages() {
  if [[ -n ${TIPSTAFF_NO_INSTALL:-} ]] || ! command -v apt-get >/dev/null; then return 0; fi

  local wanted missing=()
  while read -r wanted; do
    is_installed "$wanted" || missing+=("$wanted")
  done < <(packages_in "$@")
  ((${#missing[@]} > 0)) || return 0

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
  if ((EUID == 0)); then
    say "installing with apt-get: ${missing[*]%% *}"
  else
    say "installing with sudo apt-get: ${missing[*]%% *}"
    apt=(sudo "${apt[@]}")
    if ! command -v sudo >/dev/null || ! sudo true </dev/null; then
      explain_install "only root can install them, and sudo is missing or refused" "${missing[@]}"
      return 1
    fi
  fi

  # One unreachable source fails the update, though the others may have all that is needed.
  "${apt[@]}" update </dev/null >&2 || true
  if ! "${apt[@]}" satisfy -y --no-install-recommends --no-remove "${missing[@]}" </dev/null >&2; then
    explain_install "apt-get could not install them, or not without removing others" "${missing[@]}"
    return 1
  fi
}

explain_install() {
  say "$1. As root, run:"
  shift
  echo "  apt-get update && apt-get satisfy --no-install-recommends ${*@Q}" >&2
  say "if they are installed in another way, set TIPSTAFF_NO_INSTALL=1"
}
