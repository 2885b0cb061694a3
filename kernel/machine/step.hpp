#pragma once

#include <string>

#include "kernel/machine/stream.hpp"

namespace tipstaff {

/// Where and when one step happens, and what has come of it so far. A machine reads its state and
/// writes only here; the state changes when the events are applied.
class Step {
 public:
  Step(const Stream& self, Instant now) : self_{self}, now_{now} {}

  [[nodiscard]] const Stream& self() const { return self_; }
  [[nodiscard]] const AgentName& agent() const { return self_.agent; }
  [[nodiscard]] Instant now() const { return now_; }

  void record(Event event);
  void send(Stream to, Input input);
  void tell_gate(gate::Input input);
  void notify(std::string subject, Reply content);

  /// Without either of these, the reply is `Done`.
  void reply(Reply reply);
  void refuse(RefusalCode code, std::string message);

  [[nodiscard]] Transition finish() &&;

 private:
  const Stream& self_;
  Instant now_;
  Transition result_;
};

}  // namespace tipstaff
