#include "adapters/http/doorkeeper.hpp"

#include <algorithm>

#include "kernel/base/base64.hpp"
#include "kernel/base/sha256.hpp"

namespace tipstaff::http {

std::optional<std::string> token_in(std::string_view authorization) {
  const std::string_view scheme = authorization.substr(0, authorization.find(' '));
  std::string_view rest = authorization.substr(scheme.size());
  rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
  if (same_name(scheme, "Bearer")) return std::string{rest};

  const std::optional<std::string> login = from_base64(rest);
  if (!same_name(scheme, "Basic") || !login) return std::nullopt;
  return login->substr(login->find(':') + 1);
}

Doorkeeper::Doorkeeper(Services& services) : services_{&services} {
  revocations_ = services.runtime.follow([this](const Record& record) {
    if (record.stream.machine != Machine::registry) return;

    for (const auto& [hash, weak] : callers_) {
      if (const auto caller = weak.lock(); caller && caller->revoked()) caller->end_epoch();
    }
  });
}

tl::expected<std::shared_ptr<Caller>, Rejection> Doorkeeper::admit(
    const std::optional<std::string>& token) {
  if (const auto outage = services_->runtime.outage()) return tl::unexpected{unavailable(*outage)};
  if (!token) return tl::unexpected{unauthenticated("no token was sent")};

  const Digest hash = sha256(*token);
  const auto& credentials = services_->runtime.world().registry.credentials;
  const auto found = credentials.find(hash);
  if (found == credentials.end()) {
    return tl::unexpected{unauthenticated("the token is unknown, or was revoked")};
  }

  const registry::Credential& credential = found->second;
  const bool of_session = credential.role == registry::Role::session;
  if (!of_session && credential.role != registry::Role::agent) {
    return tl::unexpected{unauthenticated("the token is not an agent's")};
  }

  std::shared_ptr<Caller> caller = callers_[hash].lock();
  if (!caller) {
    const SessionId session{of_session ? credential.subject : ""};
    caller = std::make_shared<Caller>(*services_, credential.agent, session, hash);
    std::erase_if(callers_, [](const auto& entry) { return entry.second.expired(); });
    callers_[hash] = caller;
  }
  return caller;
}

}  // namespace tipstaff::http
