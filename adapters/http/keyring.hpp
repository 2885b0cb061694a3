#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "actors/ports/vault.hpp"
#include "kernel/secret/replacer.hpp"
#include "schemas/registry.values.hpp"

namespace tipstaff::http {

/// The vault's values, in the forms that the proxy needs them in.
class Keyring {
 public:
  using Table = std::shared_ptr<const secret::Substitutions>;

  explicit Keyring(actors::ReadableVault& vault) : vault_{&vault} {}

  [[nodiscard]] const std::string& mark(const SecretName& name) { return vault_->mark(name); }

  [[nodiscard]] secret::Tickets& tickets() { return vault_->tickets(); }

  /// Its present value, good until control returns to the loop.
  Result<std::string_view> value(const registry::Secret& secret);

  /// For scrubbing every value that the host may have been sent, by anybody, now or before a
  /// rotation. Null when there is none. It is the same object for as long as those are the same.
  Result<Table> table_for(const registry::State& registry, const Host& host);

 private:
  Result<Table> make_table(const registry::State& registry, const Host& host);

  actors::ReadableVault* vault_;
  /// By the versions that they hold.
  std::map<std::string, Table> tables_;
};

}  // namespace tipstaff::http
