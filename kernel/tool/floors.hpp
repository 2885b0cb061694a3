// What Tipstaff knows about tools by their names. A policy adds to this and cannot take from it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "schemas/terms.values.hpp"

namespace tipstaff::tool {

/// A kind of action that only a person's answer to that exact action lets through.
enum class Floor : std::uint8_t {
  none,
  login,
  reveal_credentials,
  install,
  activate,
  billable_compute,
  /// Made one by the policy or by the harness.
  other,
};

/// By the words of the name, in any letter case and however they are joined.
Floor built_in_floor(std::string_view name);

enum class Sensitivity : std::uint8_t {
  none,
  /// Judged by the taint budget.
  sensitive,
  /// Writes the agent's identity. Over budget it parks, under every profile.
  identity,
};

Sensitivity built_in_sensitivity(std::string_view name);

/// The message with which a user passes this floor while approvals are off.
std::string sentence_for(Floor floor, const ToolCall& call);

/// Equal for a sentence and a message that says just that. Space around it, a capital first letter
/// and a final full stop make no difference. Empty for a message too long to be such a sentence.
std::optional<Digest> sentence_digest(std::string_view message);

}  // namespace tipstaff::tool
