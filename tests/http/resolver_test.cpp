#include "adapters/net/resolver.hpp"

#include <atomic>
#include <future>

#include "adapters/net/loop.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::io {
namespace {

Task<> note_answer(Resolver& resolver, std::string name, std::vector<std::string>& answers,
                   Loop& loop) {
  const Addresses addresses = co_await resolver.resolve(std::move(name));
  answers.push_back(addresses ? addresses->front() : addresses.error());
  loop.stop();
}

}  // namespace

TEST_CASE("A slow name delays no other, and is looked up once for all who ask") {
  std::promise<void> release;
  const auto lookups = std::make_shared<std::atomic<int>>(0);

  Loop loop;
  Resolver resolver{
      loop, {}, [lookups, held = release.get_future().share()](const std::string& name) {
        ++*lookups;
        if (name == "slow") held.wait();
        return Addresses{std::vector{name}};
      }};
  std::vector<std::string> answers;
  Tasks tasks;
  for (const char* name : {"slow", "slow", "quick"}) {
    tasks.spawn(note_answer(resolver, name, answers, loop));
  }

  loop.run();
  CHECK(answers == std::vector<std::string>{"quick"});

  release.set_value();
  loop.run();
  CHECK(answers == std::vector<std::string>{"quick", "slow", "slow"});
  CHECK(*lookups == 2);
}

TEST_CASE("A lookup counts against its agent until it ends, even when its session has gone") {
  std::promise<void> release;
  const auto source = [held = release.get_future().share()](const std::string& name) {
    if (name == "slow") held.wait();
    return Addresses{std::vector{name}};
  };
  Loop loop;
  actors::Quota threads{1};
  const auto answer_for = [&](const char* agent, const char* name, bool wait) {
    Resolver resolver{loop, threads.share_of(AgentName{agent}), source};
    std::vector<std::string> answers;
    Tasks tasks;
    tasks.spawn(note_answer(resolver, name, answers, loop));
    if (wait) loop.run();
    return answers.empty() ? "" : answers.front();
  };

  answer_for("loud", "slow", false);
  CHECK(answer_for("loud", "quick", true) ==
        "cannot resolve quick: the agent has too many lookups under way");
  CHECK(answer_for("quiet", "quick", true) == "quick");
  CHECK(answer_for("quiet", "quick", true) == "quick");
  release.set_value();
}

}  // namespace tipstaff::io
