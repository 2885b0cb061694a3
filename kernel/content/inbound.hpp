// Content on its way to the model.
#pragma once

#include <string>
#include <string_view>

#include "schemas/gate.values.hpp"

namespace tipstaff::content {

struct Inbound {
  /// For the gate. Hand `text` over only once that has been recorded.
  gate::Receive input;
  /// What the model is to read.
  std::string text;
};

/// Tags, counts and wraps `text`. External content goes inside an <external_content> element that
/// it cannot close. `canary`, unless it is empty, is appended.
Inbound admit(const SessionId& session, Principal by, const Tag& tag, std::string_view text,
              std::string_view canary = {});

}  // namespace tipstaff::content
