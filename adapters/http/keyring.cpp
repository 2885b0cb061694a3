#include "adapters/http/keyring.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/secret/binding.hpp"
#include "kernel/secret/login_body.hpp"
#include "kernel/secret/placeholder.hpp"
#include "kernel/secret/scrubber.hpp"

namespace tipstaff::http {
namespace {

constexpr std::size_t most_tables = 64;

template <class Use>
void for_each_version(const registry::State& registry, const Host& host, const Use& use) {
  for (const auto& [name, secret] : registry.secrets) {
    for (const registry::SecretVersion& version : secret.versions) {
      if (secret::names_host(version.binding, host)) use(secret, version);
    }
  }
}

}  // namespace

Result<std::string_view> Keyring::value(const registry::Secret& secret) {
  return vault_->reveal(secret.versions.front().id).map_error([&](const std::string& cause) {
    const std::string command =
        secret.versions.front().binding.login ? "credential set" : "secret set " + secret.name.text;
    return fmt::format("the secret {} is lost: {}. A person can set it again: tipstaff {}",
                       secret.name.text, cause, command);
  });
}

Result<Keyring::Table> Keyring::make_table(const registry::State& registry, const Host& host) {
  std::vector<secret::Substitution> all;
  Result<void> readable;
  for_each_version(registry, host, [&](const auto& secret, const auto& version) {
    // A lost value closes its hosts, until setting the secret again has made it an earlier one.
    const bool present = &version == &secret.versions.front();
    const auto known = present ? value(secret) : vault_->reveal(version.id);
    if (!known && present) readable = failure(known.error());
    if (!known) return;

    std::ranges::move(
        version.binding.login
            ? secret::disguises_of_password(*known)
            : secret::disguises_of(*known, secret::placeholder_of(&secret, mark(secret.name))),
        std::back_inserter(all));
  });
  return readable.map(
      [&] { return std::make_shared<const secret::Substitutions>(std::move(all)); });
}

Result<Keyring::Table> Keyring::table_for(const registry::State& registry, const Host& host) {
  std::string versions;
  for_each_version(registry, host, [&](const auto& secret, const auto& version) {
    versions.append(secret.versions.front().id).append(version.id);
  });
  if (versions.empty()) return nullptr;
  if (const auto known = tables_.find(versions); known != tables_.end()) return known->second;

  if (tables_.size() >= most_tables) tables_.clear();
  return make_table(registry, host).map([&](Table table) {
    return tables_[versions] = std::move(table);
  });
}

}  // namespace tipstaff::http
