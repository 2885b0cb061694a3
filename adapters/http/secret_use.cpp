#include "adapters/http/secret_use.hpp"

#include "adapters/http/attempt.hpp"

namespace tipstaff::http {

io::Task<Objection> judge_use(const Passage& passage, const SecretUse& use) {
  io::Pending<Reply> pending;
  passage.runtime.submit(passage.caller.gate(),
                         gate::Input{gate::Judge{{actors::fresh_id()}, passage.plea.session, use}},
                         pending.setter());

  const Reply reply = co_await pending.get();
  const auto* verdict = std::get_if<Verdict>(&reply);
  if (verdict == nullptr) co_return unavailable(std::get<Refusal>(reply).message);
  co_return verdict->outcome == Outcome::allow ? Objection{} : denied(use, *verdict);
}

}  // namespace tipstaff::http
