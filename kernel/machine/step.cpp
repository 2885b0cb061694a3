#include "kernel/machine/step.hpp"

#include <utility>

namespace tipstaff {

void Step::record(Event event) {
  result_.events.push_back(std::move(event));
}

void Step::send(Stream to, Input input) {
  result_.messages.push_back({.to = std::move(to), .input = std::move(input)});
}

void Step::tell_gate(gate::Input input) {
  send(gate_stream(agent()), std::move(input));
}

void Step::notify(std::string subject, Reply content) {
  result_.notices.push_back({.subject = std::move(subject), .content = std::move(content)});
}

void Step::reply(Reply reply) {
  result_.reply = std::move(reply);
}

void Step::refuse(RefusalCode code, std::string message) {
  reply(Refusal{.code = code, .message = std::move(message)});
}

Transition Step::finish() && {
  return std::move(result_);
}

}  // namespace tipstaff
