#include "actors/capabilities/holder.hpp"

#include "kernel/base/sha256.hpp"

namespace tipstaff::capabilities {
namespace {

api::Role api_role_of(registry::Role role) {
  switch (role) {
    case registry::Role::agent:
      return api::Role::agent;
    case registry::Role::auditor:
      return api::Role::auditor;
    case registry::Role::exec:
      return api::Role::exec;
    case registry::Role::session:
      return api::Role::session;
    case registry::Role::channel:
      return api::Role::channel;
    case registry::Role::taint:
      break;
  }
  return api::Role::taint;
}

}  // namespace

Answer<Holder> holder_of(Services& services, std::string_view token) {
  const Digest hash = sha256(token);
  const bool is_person = services.person_lock.is_key(hash);
  const Bearer bearer = is_person ? Bearer{services} : Bearer{services, hash, Peer::other};
  if (const auto allowed = bearer.check(); !allowed) return refused(allowed.error());
  if (is_person) return Holder{{api::Role::person}, bearer};

  const registry::Credential& credential = bearer.world().registry.credentials.at(hash);
  return Holder{{api_role_of(credential.role), credential.agent}, bearer};
}

}  // namespace tipstaff::capabilities
