// Where Tipstaff keeps its files.
#pragma once

#include <filesystem>
#include <string>

#include "kernel/base/result.hpp"

namespace tipstaff::os {

/// One daemon's folder. No sandbox can see into it.
struct Home {
  std::filesystem::path root;

  [[nodiscard]] std::filesystem::path settings() const { return root / "settings.toml"; }
  [[nodiscard]] std::filesystem::path socket() const { return root / "api.sock"; }
  [[nodiscard]] std::filesystem::path lock() const { return root / "daemon.lock"; }
  /// The daemon's diagnostics, which are not the event log.
  [[nodiscard]] std::filesystem::path output() const { return root / "daemon.out"; }
  /// The event log. A copy of this folder is all that replay needs.
  [[nodiscard]] std::filesystem::path log() const { return root / "log"; }
  /// The certificate that an agent's own process must trust to use the gate.
  [[nodiscard]] std::filesystem::path authority() const { return root / "authority.pem"; }
  /// Holds what an agent's sandboxes have as their homes.
  [[nodiscard]] std::filesystem::path agent_home(const std::string& agent) const;
  /// Private keys, none of which is in the log.
  [[nodiscard]] std::filesystem::path keys() const { return root / "keys"; }
  [[nodiscard]] std::filesystem::path person_key() const { return keys() / "person.key"; }
  /// What checks a person's passphrase. While it exists there is no Person key.
  [[nodiscard]] std::filesystem::path passphrase() const { return keys() / "passphrase.scrypt"; }
  /// What a command printed when the daemon ran it again for this approval.
  [[nodiscard]] std::filesystem::path rerun_output(const std::string& approval) const;
};

/// $TIPSTAFF_HOME, else $XDG_STATE_HOME/tipstaff, else ~/.local/state/tipstaff. It is absolute, and
/// may not exist yet.
Result<Home> find_home();

/// The calling user's own home folder.
Result<std::filesystem::path> user_home();

/// The folder of the running program, where its sibling programs are.
std::filesystem::path program_folder();

}  // namespace tipstaff::os
