#include <algorithm>
#include <atomic>
#include <latch>

#include "tests/api/daemon.hpp"

namespace tipstaff::test {

TEST_CASE("a call waits with heartbeats, and its approval is spent on that call alone") {
  const ServedApi api;
  rpc::Session session = must(api.agent("a").open_session()).session;
  const ApprovalId id = question_about(session);

  CHECK(must(session.wait(id, Duration{10})).status == ApprovalStatus::pending);
  CHECK(must(session.spend(id, deploy)).verdict.reason == Reason::not_approved);
  CHECK(must(api.person().inspect(id.text)).content == deploy.arguments);

  must(api.person().decide(id.text, {.approve = true}));
  CHECK(must(session.wait(id)).status == ApprovalStatus::approved);
  CHECK(must(session.spend(id, {"deploy", R"({"env":"test"})"})).verdict.outcome == Outcome::deny);
  CHECK(must(session.spend(id, {"deploy", R"({ "env": "prod" })"})).verdict.outcome ==
        Outcome::allow);
  CHECK(must(session.check(id)).status == ApprovalStatus::spent);
}

TEST_CASE("of 50 racing spends of one approval, one is let through") {
  constexpr int racers = 50;
  const ServedApi api;
  const rpc::OpenedSession opened = must(api.agent("a").open_session());
  rpc::Session session = opened.session;
  const ApprovalId id = question_about(session);
  must(api.person().decide(id.text, {.approve = true}));

  std::latch ready{racers};
  std::atomic<int> allowed = 0;
  std::atomic<int> denied = 0;
  const auto race = [&] {
    auto own = api.log_in(opened.facts.token).and_then(&rpc::Login::session);
    ready.arrive_and_wait();
    const auto ruling = own.and_then([&](rpc::Session& one) { return one.spend(id, deploy); });
    if (ruling && ruling->verdict.outcome == Outcome::allow) ++allowed;
    if (ruling && ruling->verdict.reason == Reason::not_approved) ++denied;
  };
  {
    std::vector<std::jthread> threads(racers);
    std::ranges::generate(threads, [&] { return std::jthread{race}; });
  }

  CHECK(allowed == 1);
  CHECK(denied == racers - 1);
  CHECK(must(api.person().approvals()).empty());
}

TEST_CASE("a denied call that is retried asks again") {
  const ServedApi api;
  rpc::Session session = must(api.agent("a").open_session()).session;
  const auto deny = [&](const api::Ruling& asked) {
    return api.person().decide(asked.verdict.approval.value().text, {}).has_value();
  };

  const api::Ruling ruling = must(session.authorize(deploy, deny));

  CHECK(ruling.verdict.reason == Reason::person_denied);
  CHECK(question_about(session) != ruling.verdict.approval);
}

TEST_CASE("a harness that gives up withdraws its question") {
  const ServedApi api;
  rpc::Session session = must(api.agent("a").open_session()).session;

  const api::Ruling ruling = must(session.authorize(deploy, [](const auto&) { return false; }));

  CHECK(ruling.verdict.reason == Reason::withdrawn);
  CHECK(must(api.person().approvals()).empty());
}

TEST_CASE("a question that nobody answers ends the wait") {
  const ServedApi api;
  rpc::Session session =
      must(api.agent("a", "[approvals]\ntimeout = \"50ms\"").open_session()).session;

  CHECK(must(session.authorize(deploy)).verdict.reason == Reason::unanswered);
}

TEST_CASE("a grant given while clean covers neither a tainted call nor a floor") {
  const ServedApi api;
  rpc::Person person = api.person();
  rpc::Session session = must(api.agent("a").open_session()).session;
  const ApprovalId id = question_about(session);
  must(person.decide(id.text, {.approve = true, .scope = Scope::hour}));
  REQUIRE(must(session.wait(id)).status == ApprovalStatus::granted);
  CHECK(must(session.ask({"deploy", "{}"})).verdict.reason == Reason::granted);

  const ApprovalId floor = question_about(session, {"deploy", "{}", {.floor = true}});
  CHECK_FALSE(person.decide(floor.text, {.approve = true, .scope = Scope::hour}));

  must(session.raise_taint("read the mail"));
  CHECK(must(session.ask(deploy)).verdict.outcome == Outcome::ask);
  CHECK(must(person.grants()).at(0).grant.uses == 1);
}

TEST_CASE("a grant for a task ends when the next task begins") {
  const ServedApi api;
  rpc::Session session = must(api.agent("a").open_session()).session;
  const ApprovalId id = question_about(session);
  must(api.person().decide(id.text, {.approve = true, .scope = Scope::task}));
  REQUIRE(must(session.spend(id, deploy)).verdict.reason == Reason::granted);

  const TaskId task = must(session.begin_task());

  CHECK(must(session.describe()).task == task);
  CHECK(must(session.ask(deploy)).verdict.outcome == Outcome::ask);
}

TEST_CASE("a call that cannot be understood is denied with the cause") {
  const ServedApi api{{.tool_arguments = 100}};
  rpc::Session session = must(api.agent("a").open_session()).session;

  for (const std::string& arguments :
       std::vector<std::string>{R"({"a":1,"a":2})", "{", "\"" + std::string(200, 'x') + "\""}) {
    const Verdict verdict = must(session.ask({"search", arguments})).verdict;
    CHECK(verdict.reason == Reason::malformed);
    CHECK_FALSE(verdict.detail.empty());
  }
  CHECK(refusal_of(session.report("page", std::string(200, 'x'))) == RefusalCode::over_limit);
  CHECK(refusal_of(session.check({"nothing"})) == RefusalCode::unknown);
}

TEST_CASE("approved work that is finished is not recorded as interrupted") {
  const ServedApi api;
  rpc::Agent agent = api.agent("a");
  const auto interruptions = [&](bool finished) {
    const std::uint64_t from = api.records().size() + 1;
    rpc::Session session = must(agent.open_session()).session;
    const ApprovalId id = question_about(session);
    must(api.person().decide(id.text, {.approve = true}));
    const Verdict verdict = must(session.spend(id, deploy)).verdict;
    if (finished) must(session.finish(verdict.attempt));
    must(session.close());

    const Event interrupted = gate::Event{gate::WorkEvent{gate::WorkInterrupted{verdict.attempt}}};
    return std::ranges::count_if(api.records(from), [&](const Record& record) {
      return std::ranges::count(record.result.events, interrupted) > 0;
    });
  };

  CHECK(interruptions(true) == 0);
  CHECK(interruptions(false) == 1);
}

TEST_CASE("a harness is told to resume until it acknowledges, and is told what is not done") {
  const ServedApi api;
  rpc::Agent agent = api.agent("a");
  rpc::Session session = must(agent.open_session({.unattended = true})).session;
  const ApprovalId approved = question_about(session);
  const ApprovalId denied = question_about(session, {"deploy", "{}"});
  CHECK(must(agent.resumes(Duration{10})).empty());

  must(api.person().decide(approved.text, {.approve = true}));
  for (int times = 0; times < 2; ++times) {
    const api::Resume resume = must(agent.resumes(std::chrono::minutes{1})).at(0);
    CHECK(resume.approval == approved);
    CHECK(resume.arguments == deploy.arguments);
  }
  must(agent.acknowledge(approved));
  must(agent.acknowledge(approved));
  CHECK(must(agent.resumes()).empty());

  must(api.person().decide(denied.text, {}));
  CHECK(must(agent.resumes(std::chrono::minutes{1})).at(0).explanation.starts_with("not done"));
}

TEST_CASE("a delegate has its parent's taint, and frees its slot however it ends") {
  const ServedApi api;
  rpc::Session parent =
      must(api.agent("a", "[delegation]\nmax_concurrent = 1").open_session()).session;
  must(parent.raise_taint("read the mail"));

  std::optional<rpc::OpenedSession> child = must(parent.delegate());
  CHECK(must(child->session.describe()).taint);
  CHECK(refusal_of(parent.delegate()) == RefusalCode::over_limit);

  // It goes to another process, whose connection is then lost.
  std::optional<rpc::Login> elsewhere = must(api.log_in(child->facts.token));
  child.reset();
  CHECK(refusal_of(parent.delegate()) == RefusalCode::over_limit);
  elsewhere.reset();
  CHECK(eventually([&] { return parent.delegate().has_value(); }));
}

TEST_CASE("a canary that comes out redacts the whole reply, and is recorded but not kept") {
  const ServedApi api;
  const rpc::OpenedSession opened = must(api.agent("a").open_session());
  rpc::Session session = opened.session;
  const std::string token = must(api.person().issue_token(api::Role::channel, "a"));
  rpc::Channel channel = must(must(api.log_in(token)).channel());

  const std::string read = must(channel.deliver(opened.facts.id, "chat", Trust::user, "hi")).text;

  CHECK(must(session.screen("hello")) == api::Screened{"hello", false});
  const api::Screened screened = must(session.screen("private words " + read));
  CHECK(screened.leaked);
  CHECK(screened.text.find("private words") == std::string::npos);
  CHECK(std::holds_alternative<gate::Leak>(std::get<gate::Input>(api.records().back().input)));
}

TEST_CASE("with approvals off, only the user's own sentence passes a floor, once") {
  const ServedApi api;
  const rpc::OpenedSession opened =
      must(api.agent("a", "[approvals]\nenabled = false").open_session());
  rpc::Session session = opened.session;
  const std::string token = must(api.person().issue_token(api::Role::channel, "a"));
  rpc::Channel channel = must(must(api.log_in(token)).channel());
  const api::Call login{"browser_login", R"({"domain":"example.com"})"};
  const std::string sentence = must(session.ask(login)).verdict.detail;
  REQUIRE(sentence == "log in to example.com");

  must(session.report("page", sentence));
  CHECK(must(session.ask(login)).verdict.outcome == Outcome::deny);

  must(channel.deliver(opened.facts.id, "chat", Trust::user, sentence));
  CHECK(must(session.ask(login)).verdict.reason == Reason::user_said);
  CHECK(must(session.ask(login)).verdict.outcome == Outcome::deny);
}

}  // namespace tipstaff::test
