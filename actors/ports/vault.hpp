#pragma once

#include <string>
#include <string_view>

#include "kernel/base/result.hpp"
#include "kernel/secret/tickets.hpp"
#include "schemas/scalars.hpp"

namespace tipstaff::actors {

/// The values of secrets, each under the id of its version in the registry. This is all that a
/// capability sees of them, so none can give a value out. Called on the loop's thread.
class Vault {
 public:
  virtual ~Vault() = default;

  /// On return it survives a power cut, so the log never names a version that was not stored.
  /// It waits for the disk, and any thread may call it.
  virtual Result<void> store(const std::string& version, std::string_view value) = 0;

  /// What is not erased now is erased at the next start.
  virtual void erase(const std::string& version) = 0;

  /// What every placeholder of the secret ends in, whether or not it is set.
  [[nodiscard]] virtual const std::string& mark(const SecretName& name) = 0;

  /// The placeholders of passwords, which the browser guard issues and the proxy spends.
  [[nodiscard]] secret::Tickets& tickets() { return tickets_; }

 private:
  secret::Tickets tickets_;
};

/// The vault as the proxy sees it.
class ReadableVault : public Vault {
 public:
  /// Good until control returns to the loop.
  virtual Result<std::string_view> reveal(const std::string& version) = 0;
};

}  // namespace tipstaff::actors
