# shellcheck shell=bash
# Installs what tools/node/package.json lists. Source it after build.sh.

node_folder=${root:?}/tools/node

# A Node.js that is already on PATH may not be Debian's, whose packages would conflict with it.
install_node_packages() {
  if ! command -v npm >/dev/null; then install_packages node || return; fi

  local installed=$node_folder/node_modules/.installed.json
  if cmp --silent "$node_folder/package-lock.json" "$installed"; then return 0; fi
  if [[ -n ${TIPSTAFF_NO_INSTALL:-} ]]; then return 0; fi

  say "installing with npm into tools/node"
  (cd "$node_folder" && npm ci --loglevel=error </dev/null >&2) &&
    cp "$node_folder/package-lock.json" "$installed"
}
