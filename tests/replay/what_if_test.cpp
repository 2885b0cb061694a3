#include "replay/what_if.hpp"

#include "tests/replay/stage.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::replay {
namespace {

struct Supposing : test::Stage {
  using Stage::Stage;

  [[nodiscard]] WhatIf under(const std::string& text, Range range = {}) const {
    return what_if(reader(), {.path = "/srv/other.toml", .text = text}, "", range, {});
  }

  /// The staged policy, with one phrase replaced.
  static std::string with(const std::string& phrase, const std::string& replacement) {
    std::string text = test::staged_policy;
    return text.replace(text.find(phrase), phrase.size(), replacement);
  }

  static std::string docs(const std::string& rule) {
    return with("\"docs.test\"\naction = \"allow\"", "\"docs.test\"\n" + rule);
  }
};

}  // namespace

TEST_CASE_METHOD(Supposing, "The recorded policy changes nothing") {
  finish(get("docs.test"));
  get("evil.test");
  answer(get("deploy.test", "/refused"), false);
  get("deploy.test", "/ignored");
  wait(std::chrono::minutes{3});
  call("read_mail");
  answer(post("paste.test", "notes"), true);
  const Verdict asked = call("deploy");
  answer(asked, true);
  call("deploy", asked.approval);
  answer(get("deploy.test"), true, Scope::hour);
  get("deploy.test", "/granted");
  get("deploy.test", "/open");

  const WhatIf result = under(test::staged_policy);
  CHECK_THAT(to_text(result), test::contains("0 of 11 verdicts would change"));
  CHECK(result.prompts_saved + result.prompts_added == 0);
}

TEST_CASE_METHOD(Supposing, "A question that nobody was asked counts as unanswered") {
  finish(get("docs.test"));
  finish(post("docs.test", "a body that nobody read"));

  const WhatIf result = under(docs("action = \"ask\""));
  REQUIRE(result.changes.size() == 2);
  CHECK(result.prompts_added == 2);
  CHECK(result.looser() == 0);
  CHECK_THAT(to_text(result),
             test::contains("stricter: allow -> ask, unanswered (/srv/other.toml:4"));
}

TEST_CASE_METHOD(Supposing, "Allowing what was asked saves the prompt, and is looser") {
  answer(post("deploy.test", "release"), true);

  const WhatIf result = under(with("action = \"ask\"", "action = \"allow\""));
  CHECK_THAT(to_text(result), test::contains("looser: ask, approved -> allow"));
  CHECK(result.attempts == 1);
  CHECK(result.prompts_saved == 1);
}

TEST_CASE_METHOD(Supposing, "Asking about what was denied is looser too") {
  get("evil.test");
  CHECK(under(with("\"deny\"", "\"ask\"")).looser() == 1);
}

TEST_CASE_METHOD(Supposing, "Allowing what only a grant let through is looser") {
  answer(get("deploy.test"), true, Scope::day);
  const std::uint64_t first = seq() + 1;
  get("deploy.test", "/granted");

  const WhatIf result = under(with("action = \"ask\"", "action = \"allow\""), {.first = first});
  CHECK_THAT(to_text(result), test::contains("looser: ask, granted -> allow"));
}

TEST_CASE_METHOD(Supposing,
                 "Dropping a floor is looser, even though the call is still asked about") {
  apply_policy(test::staged_policy + "floor = true\n");
  call("deploy");
  CHECK(under(test::staged_policy).looser() == 1);
}

TEST_CASE_METHOD(Supposing, "A changed limit on delegates hides nothing") {
  const std::string shallow = test::staged_policy + "\n[delegation]\nmax_depth = 1\n";
  apply_policy(GENERATE(false, true) ? shallow : test::staged_policy);
  tell(gate::OpenSession{.id = {"child"}, .parent = session});
  const Reply deep = tell(gate::OpenSession{.id = {"grandchild"}, .parent = SessionId{"child"}});

  if (std::holds_alternative<Refusal>(deep)) {
    CHECK(under(test::staged_policy).delegates_admitted == 1);
    CHECK_FALSE(under(shallow).may_be_looser());
  } else {
    session = {"grandchild"};
    get("evil.test");
    CHECK(under(shallow).unjudged == 1);
    CHECK(under(shallow).may_be_looser());
  }
}

TEST_CASE_METHOD(Supposing, "Taint is carried forward as the other policy would have raised it") {
  call("read_mail");
  answer(get("paste.test"), false);

  const WhatIf result = under(with("legs = [\"private\"]", "legs = []"));
  REQUIRE(result.changes.size() == 1);
  CHECK_THAT(to_text(result), test::contains("looser: ask, refused -> allow"));
}

TEST_CASE_METHOD(Supposing, "A grant is carried forward, and expires when it would have") {
  apply_policy(with("action = \"ask\"",
                    "action = \"ask\"\npaths = [\"/first\"]\n\n[[network.rule]]\nhost = "
                    "\"deploy.test\"\naction = \"allow\""));
  answer(get("deploy.test", "/first"), true, Scope::hour);
  finish(get("deploy.test", "/soon"));
  wait(std::chrono::hours{2});
  const Verdict late = get("deploy.test", "/late");

  const WhatIf result = under(test::staged_policy);
  REQUIRE(result.changes.size() == 2);
  CHECK(result.changes[0].supposed.last.reason == Reason::granted);
  CHECK(result.changes[1].recorded.last == late);
  CHECK_FALSE(result.changes[1].supposed.passed());
}

TEST_CASE_METHOD(Supposing, "An answer that would have come too late does not count") {
  const Verdict held = get("deploy.test");
  wait(std::chrono::seconds{60});
  answer(held, true);

  const WhatIf result = under(with("[network]", "[network]\nask_timeout = \"30s\""));
  CHECK_THAT(to_text(result), test::contains("stricter: ask, approved -> ask, unanswered"));
}

TEST_CASE_METHOD(Supposing, "An answer does not cover a reason that the person never saw") {
  const Verdict asked = call("deploy");
  answer(asked, true);
  call("deploy", asked.approval);

  const WhatIf result = under(test::staged_policy + "floor = true\n");
  REQUIRE(result.changes.size() == 1);
  CHECK(result.changes[0].supposed.last.reason == Reason::not_approved);
}

TEST_CASE_METHOD(Supposing, "The taint budget is carried forward under another profile") {
  const std::string tool = "\n[[tool]]\nname = \"publish\"\nsensitive = true\n";
  apply_policy(test::staged_policy + tool);
  tell(gate::Receive{session, Principal::channel, "chat", Trust::user, 80});
  tell(gate::Receive{session, Principal::agent, "a page", Trust::external, 20});
  REQUIRE(call("publish").outcome == Outcome::allow);

  const WhatIf result = under("profile = \"paranoid\"\n" + test::staged_policy + tool);
  REQUIRE(result.changes.size() == 1);
  CHECK(result.changes[0].supposed.last.reason == Reason::taint_budget);
}

TEST_CASE_METHOD(Supposing, "A recorded address is judged again") {
  const Verdict allowed = get("docs.test");
  tell(gate::Vet{allowed.attempt, session, 443, {"10.0.0.7"}});
  finish(allowed);

  CHECK(under(test::staged_policy).changes.empty());
  CHECK(under(with("[network]", "[network]\nallow_private = [\"10.0.0.0/8\"]")).looser() == 1);
}

TEST_CASE_METHOD(Supposing, "A range narrows what is counted, but not the state that leads to it") {
  taint();
  finish(get("docs.test"));
  const std::uint64_t first = seq() + 1;
  finish(get("docs.test", "/later"));

  const WhatIf result = under(docs("action = \"allow\"\nclean_only = true"), {.first = first});
  CHECK(result.attempts == 1);
  CHECK(result.changes.size() == 1);
  CHECK(result.prompts_added == 1);
}

}  // namespace tipstaff::replay
