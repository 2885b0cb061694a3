// The vault on disk. docs/secrets.md describes its files.
#pragma once

#include <memory>

#include "actors/ports/vault.hpp"
#include "adapters/os/home.hpp"
#include "schemas/registry.values.hpp"

namespace tipstaff::vault {

/// Makes the key on first use, and erases the values that `recorded` does not name: a crash came
/// before their record, or after the record of their removal.
Result<std::unique_ptr<actors::ReadableVault>> open_vault(const os::Home& home,
                                                          const registry::State& recorded);

}  // namespace tipstaff::vault
