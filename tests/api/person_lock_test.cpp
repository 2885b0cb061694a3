#include "kernel/base/sha256.hpp"
#include "tests/api/daemon.hpp"

namespace tipstaff::test {

TEST_CASE("guesses are limited even when sent together, and do not lock the owner out") {
  io::Loop loop;
  capabilities::PersonLock lock{loop, sha256("key"), [](const auto& verifier) {
                                  return capabilities::PersonSecret{verifier.value()};
                                }};
  std::vector<std::optional<RefusalCode>> outcomes;
  const auto note = [&](const Answer<void>& answer) {
    outcomes.push_back(answer ? std::nullopt : std::optional{answer.error().code});
    if (outcomes.size() == 9) loop.stop();
  };

  lock.set_passphrase("correct horse", note);
  lock.try_passphrase("correct horse", note);
  for (int guess = 0; guess < 5; ++guess) {
    lock.try_passphrase("wrong", note);
  }
  lock.try_passphrase("correct horse", note);
  lock.try_passphrase("correct horse", note, capabilities::Peer::owner);
  loop.run();

  std::vector<std::optional<RefusalCode>> expected(2);
  expected.insert(expected.end(), 5, RefusalCode::forbidden);
  expected.emplace_back(RefusalCode::over_limit);
  expected.emplace_back();
  CHECK(outcomes == expected);
  CHECK_FALSE(lock.is_key(sha256("key")));
}

TEST_CASE("setting a passphrase disarms the key, and whoever logged in with it") {
  const ServedApi api;
  rpc::Person earlier = api.person();
  CHECK(refusal_of(api.person().set_passphrase("short")) == RefusalCode::invalid);

  must(api.person().set_passphrase("correct horse"));

  CHECK(refusal_of(api.log_in(ServedApi::person_key)) == RefusalCode::forbidden);
  CHECK(refusal_of(earlier.approvals()) == RefusalCode::forbidden);
  CHECK(refusal_of(earlier.set_passphrase("")) == RefusalCode::forbidden);
  CHECK(refusal_of(earlier.stop()) == RefusalCode::forbidden);
}

}  // namespace tipstaff::test
