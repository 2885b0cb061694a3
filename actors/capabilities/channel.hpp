#pragma once

#include <string>
#include <string_view>

#include "actors/capabilities/bearer.hpp"
#include "schemas/api.values.hpp"

namespace tipstaff::capabilities {

/// What a chat front end holds. schemas/api.capnp specifies it.
class Channel {
 public:
  Channel(const Bearer& bearer, AgentName agent) : bearer_{bearer}, agent_{std::move(agent)} {}

  void deliver(const SessionId& session, const std::string& source, Trust trust,
               const std::string& text, Then<api::Content> then);

 private:
  Bearer bearer_;
  AgentName agent_;
};

/// Content on its way to a session's model.
struct Arrival {
  SessionId session;
  Principal by = Principal::agent;
  std::string_view source;
  Trust trust = Trust::external;
  std::string_view text;
  std::string_view canary;
};

/// Refuses a text that is over `Limits::tool_arguments`.
Answer<void> check_text_size(const Services& services, std::string_view text);

/// Answers with what the model is to read, once the arrival is recorded.
void receive(const Bearer& bearer, const AgentName& agent, const Arrival& arrival,
             Then<api::Content> then);

}  // namespace tipstaff::capabilities
