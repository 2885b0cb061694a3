#pragma once

#include <string>

#include "schemas/log.values.hpp"

namespace tipstaff::capabilities {

/// A new secret, of which only the hash is ever recorded.
struct Token {
  std::string text;
  Digest hash;
};

Token mint_token();

/// 32 unpredictable bytes.
Digest random_digest();

/// The input that makes the token good.
Message issue(const Token& token, registry::Role role, const AgentName& agent,
              const std::string& subject);

}  // namespace tipstaff::capabilities
