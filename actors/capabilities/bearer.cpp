#include "actors/capabilities/bearer.hpp"

namespace tipstaff::capabilities {

Answer<void> Bearer::check_token() const {
  if (!token_) {
    if (generation_ == services_->person_lock.generation()) return {};
    return refused(RefusalCode::forbidden, "the passphrase has changed: log in again");
  }
  if (world().registry.credentials.contains(*token_)) return {};
  return refused(RefusalCode::forbidden,
                 "the token is not valid: it is mistyped, revoked, or from another home");
}

Answer<void> Bearer::check() const {
  if (auto outage = runtime().outage()) return refused(RefusalCode::unavailable, *outage);
  return check_token();
}

void Bearer::submit(std::vector<Message> inputs, Then<Reply> then) const {
  if (const auto allowed = check(); !allowed) return then(refused(allowed.error()));

  struct Batch {
    std::vector<Reply> replies;
    std::size_t awaited;
    Then<Reply> then;

    void finish() {
      for (const Reply& reply : replies) {
        if (const auto* refusal = std::get_if<Refusal>(&reply)) return then(refused(*refusal));
      }
      then(std::move(replies.back()));
    }
  };
  const auto batch = std::make_shared<Batch>(
      Batch{std::vector<Reply>(inputs.size()), inputs.size(), std::move(then)});

  for (std::size_t at = 0; at < inputs.size(); ++at) {
    const auto take = [batch, at](const Reply& reply) {
      batch->replies[at] = reply;
      if (--batch->awaited == 0) batch->finish();
    };
    runtime().submit(std::move(inputs[at].to), std::move(inputs[at].input), take);
  }
}

void Bearer::tell(Stream to, Input input, Then<void> then) const {
  submit({{std::move(to), std::move(input)}}, on_reply(std::move(then)));
}

Then<Reply> on_reply(Then<void> then) {
  return on_reply(std::move(then), [](const Reply&) { return Answer<void>{}; });
}

}  // namespace tipstaff::capabilities
