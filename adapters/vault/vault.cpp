#include "adapters/vault/vault.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "adapters/os/files.hpp"
#include "kernel/crypto/aead.hpp"
#include "kernel/secret/placeholder.hpp"

namespace tipstaff::vault {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view format_line = "tipstaff-vault 1\n";

/// Ties a value to its version, so that files cannot be swapped to send it under another binding.
std::string context_of(const std::string& version) {
  return std::string{format_line} + version;
}

class FolderVault final : public actors::ReadableVault {
 public:
  FolderVault(fs::path folder, std::string key)
      : folder_{std::move(folder)}, key_{std::move(key)} {}

  Result<void> store(const std::string& version, std::string_view value) override {
    const std::string nonce = os::random_bytes(crypto::aead_nonce_size);
    const std::string sealed = crypto::encrypt(key_, nonce, context_of(version), value);
    return os::write_private_file(folder_ / version, std::string{format_line} + sealed);
  }

  void erase(const std::string& version) override {
    values_.erase(version);
    std::error_code ignored;
    fs::remove(folder_ / version, ignored);
  }

  const std::string& mark(const SecretName& name) override {
    std::string& known = marks_[name];
    if (known.empty()) known = secret::mark_for(key_, name);
    return known;
  }

  Result<std::string_view> reveal(const std::string& version) override {
    if (const auto known = values_.find(version); known != values_.end()) return known->second;

    // The causes name no path, because the agent reads them.
    const Result<std::string> file = os::read_file(folder_ / version);
    if (!file) return failure("its file in the vault cannot be read");
    if (!file->starts_with(format_line)) return failure("its file in the vault has another format");

    std::optional<std::string> value =
        crypto::decrypt(key_, context_of(version), file->substr(format_line.size()));
    if (!value) return failure("its file in the vault is damaged, or the vault's key has changed");
    return values_[version] = std::move(*value);
  }

 private:
  fs::path folder_;
  std::string key_;
  std::map<std::string, std::string> values_;
  std::map<SecretName, std::string> marks_;
};

Result<std::string> vault_key(const fs::path& path) {
  std::error_code error;
  if (!fs::exists(path, error) && !error) {
    std::string key = os::random_bytes(crypto::aead_key_size);
    return os::write_private_file(path, key).map([&] { return key; });
  }

  Result<std::string> key = os::read_file(path);
  if (!key || key->size() == crypto::aead_key_size) return key;
  return failure(fmt::format("{} is damaged. Restore it, or delete it and set each secret again",
                             path.string()));
}

void erase_unrecorded(const fs::path& folder, const registry::State& recorded) {
  std::set<std::string> named;
  for (const auto& [name, secret] : recorded.secrets) {
    for (const registry::SecretVersion& version : secret.versions) {
      named.insert(version.id);
    }
  }

  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator{folder, ignored}) {
    if (!named.contains(entry.path().filename())) fs::remove(entry.path(), ignored);
  }
}

}  // namespace

Result<std::unique_ptr<actors::ReadableVault>> open_vault(const os::Home& home,
                                                          const registry::State& recorded) {
  const fs::path folder = home.root / "vault";
  Result<std::string> key = os::make_private_folder(folder)
                                .and_then([&] { return os::make_private_folder(home.keys()); })
                                .and_then([&] { return vault_key(home.keys() / "vault.key"); });
  if (!key) return failure(key.error());

  erase_unrecorded(folder, recorded);
  return std::make_unique<FolderVault>(folder, std::move(*key));
}

}  // namespace tipstaff::vault
