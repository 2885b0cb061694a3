#include "actors/capabilities/token.hpp"

#include <openssl/rand.h>

#include <stdexcept>

#include "kernel/base/sha256.hpp"
#include "kernel/machine/stream.hpp"

namespace tipstaff::capabilities {

Digest random_digest() {
  Digest random;
  if (RAND_bytes(random.bytes.data(), static_cast<int>(random.bytes.size())) != 1) {
    throw std::runtime_error{"there is no randomness"};
  }
  return random;
}

Token mint_token() {
  // The prefix lets a secret scanner recognise one.
  std::string text = "tipstaff_" + hex(random_digest());
  const Digest hash = sha256(text);
  return {std::move(text), hash};
}

Message issue(const Token& token, registry::Role role, const AgentName& agent,
              const std::string& subject) {
  return {registry_stream(), registry::Input{registry::Issue{{token.hash, role, agent, subject}}}};
}

}  // namespace tipstaff::capabilities
