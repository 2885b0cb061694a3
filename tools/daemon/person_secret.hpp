// The files of the Person key and of the passphrase's verifier. A home has one or the other.
#pragma once

#include <optional>

#include "actors/capabilities/person_lock.hpp"
#include "adapters/os/home.hpp"

namespace tipstaff::daemon {

/// Makes a key when there is neither. A key that other users can read is refused.
Result<capabilities::PersonSecret> load_person_secret(const os::Home& home);

/// Stores the verifier and removes the key, or without one does the opposite.
Result<capabilities::PersonSecret> store_person_secret(
    const os::Home& home, const std::optional<capabilities::Verifier>& verifier);

}  // namespace tipstaff::daemon
