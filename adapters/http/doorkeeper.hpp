// Knowing an agent by its token, where no socket says who it is.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "adapters/http/caller.hpp"
#include "adapters/http/rejection.hpp"

namespace tipstaff::http {

/// The token in a Proxy-Authorization value: Bearer's, or Basic's password.
std::optional<std::string> token_in(std::string_view authorization);

class Doorkeeper {
 public:
  explicit Doorkeeper(Services& services);
  Doorkeeper(const Doorkeeper&) = delete;
  Doorkeeper& operator=(const Doorkeeper&) = delete;
  ~Doorkeeper() = default;

  /// The caller for an agent's or a session's token. Each connection holds one pointer to it, and
  /// that is how its connections are counted.
  tl::expected<std::shared_ptr<Caller>, Rejection> admit(const std::optional<std::string>& token);

 private:
  Services* services_;
  std::map<Digest, std::weak_ptr<Caller>> callers_;
  actors::Subscription revocations_;
};

}  // namespace tipstaff::http
