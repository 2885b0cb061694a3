// How the capabilities keep the vault in step with the log.
#include "actors/capabilities/agent.hpp"
#include "actors/capabilities/person.hpp"
#include "kernel/base/sha256.hpp"
#include "tests/actors/fakes.hpp"
#include "tests/api/daemon.hpp"

namespace tipstaff::test {
namespace {

struct SecretKeeper {
  SecretKeeper() {
    person.apply_policy({"a"}, {.path = "p.toml", .text = R"(sandbox.secrets = ["TOKEN"])"},
                        must<void>);
    loop.run();
  }

  /// Runs the loop until `call` has answered.
  template <class Value = void, class Call>
  Answer<Value> answer_to(const Call& call) {
    std::optional<Answer<Value>> answer;
    call([&](Answer<Value> given) { answer = std::move(given); });
    loop.run_until([&] { return answer.has_value(); });
    return answer.value();
  }

  Answer<void> set(const std::string& value) {
    return answer_to([&](auto then) { person.set_secret({"TOKEN", {"api.test"}}, value, then); });
  }

  [[nodiscard]] std::set<std::string> stored() const {
    std::set<std::string> all;
    for (const auto& [version, value] : vault.values) {
      all.insert(value);
    }
    return all;
  }

  ManualLoop loop;
  MemoryLog log;
  std::unique_ptr<actors::Runtime> runtime = actors::Runtime::start(loop, log).value();
  NoEgress egress;
  capabilities::PersonLock lock{loop, sha256("key"), {}};
  MemoryVault vault;
  capabilities::Services services{
      .runtime = *runtime, .egress = egress, .person_lock = lock, .vault = vault};
  capabilities::Person person{services, "test"};
};

}  // namespace

TEST_CASE("answering the question about a missing secret binds it to that host and place") {
  SecretKeeper keeper;
  const SecretUse use{{"TOKEN"}, {"api.test"}, 443, true, {RequestPart::query, "key"}};
  keeper.runtime->submit(gate_stream({"a"}), gate::Input{gate::Judge{{"question"}, {}, use}});
  keeper.loop.run();
  const auto supply = [&](const std::string& value) {
    return keeper.answer_to([&](auto then) { keeper.person.supply_secret("ques", value, then); });
  };

  CHECK(refusal_of(supply("")) == RefusalCode::invalid);
  CHECK(keeper.runtime->world().holds.size() == 1);
  must(supply("typed"));
  CHECK(refusal_of(supply("again")) == RefusalCode::unknown);

  const World& world = keeper.runtime->world();
  CHECK(world.registry.secrets.at({"TOKEN"}).versions.front().binding ==
        SecretBinding{.hosts = {{.host = use.host}}, .places = {use.place}});
  CHECK(world.holds.empty());
  CHECK(keeper.stored() == std::set<std::string>{"typed"});
}

TEST_CASE("a value is erased once the log has dropped it, and not before") {
  SecretKeeper keeper;
  for (const char* value : {"1", "2", "3", "4", "5", "6"}) {
    must(keeper.set(value));
  }
  const std::set<std::string> last_five{"2", "3", "4", "5", "6"};
  CHECK(keeper.stored() == last_five);

  keeper.log.broken = true;
  const auto removal =
      keeper.answer_to([&](auto then) { keeper.person.remove_secret("TOKEN", then); });
  CHECK(refusal_of(removal) == RefusalCode::unavailable);
  CHECK(keeper.stored() == last_five);
}

TEST_CASE("an agent learns the placeholders of its default policy, and no others") {
  SecretKeeper keeper;
  for (const api::SecretSetting& setting :
       {api::SecretSetting{"TOKEN", {"api.test"}, {}, "sk-"}, {"OTHER", {"api.test"}}}) {
    must(keeper.answer_to([&](auto then) { keeper.person.set_secret(setting, "value", then); }));
  }

  capabilities::Agent agent{capabilities::Bearer{keeper.services}, {"a"}};
  using Variables = std::vector<api::Variable>;
  CHECK(must(keeper.answer_to<Variables>([&](auto then) { agent.placeholders(then); })) ==
        Variables{{"TOKEN", "sk-TOKEN"}});
}

}  // namespace tipstaff::test
