#include <boost/json/parse.hpp>

#include <algorithm>

#include "adapters/store/snapshot.hpp"
#include "kernel/text/time.hpp"
#include "replay/incident.hpp"
#include "replay/state.hpp"
#include "replay/why.hpp"
#include "tests/replay/stage.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::replay {
namespace {

/// A page is fetched, mail is read, and an upload is held and then approved.
struct Reviewed : test::Stage {
  Reviewed() {
    finish(get("docs.test"));
    get("cdn.evil.test");
    call("read_mail");
    upload = post("paste.test", "notes");
    while_held = seq();
    answer(upload, true);
    finish(upload);
  }

  [[nodiscard]] std::vector<std::string> told(const Filter& filter, Range range = {}) const {
    std::vector<std::string> lines;
    timeline(reader(), range, filter, {},
             [&](const Entry& entry) { lines.push_back(describe(entry)); });
    return lines;
  }

  [[nodiscard]] std::string chain_of(const std::string& id) const {
    return to_text(store::must(why(reader(), id)));
  }

  [[nodiscard]] boost::json::value state_at(const Moment& moment) const {
    const store::Reader log = reader();
    const History history = store::history_at(log, last_seq_at(log, moment));
    const auto* time = std::get_if<Instant>(&moment);
    return boost::json::parse(state_json(history, time == nullptr ? history.time : *time, ""));
  }

  [[nodiscard]] Incident incident() const { return gather_incident(reader(), {1, seq()}, {}, {}); }

  Verdict upload;
  std::uint64_t while_held = 0;
};

}  // namespace

TEST_CASE("A moment is a record's number, a time, or how long ago") {
  const Instant noon = Instant{Duration{1'700'049'600'000}};
  const auto parsed = [&](const char* text) { return parse_moment(text, noon).value(); };

  CHECK(parsed("1042") == Moment{std::uint64_t{1042}});
  CHECK(parsed("2023-11-15T12:00:00Z") == Moment{noon});
  CHECK(parsed("2023-11-15 13:30+01:30") == Moment{noon});
  CHECK(parsed("2023-11-15T07:00:00.25-05:00") == Moment{noon + Duration{250}});
  CHECK(parsed("2023-11-15") == parsed("12h"));
  for (const char* bad : {"", "yesterday", "2023-02-30", "2023-11-15T24:00", "-1", "12:00"}) {
    CHECK_FALSE(parse_moment(bad, noon));
  }
}

TEST_CASE_METHOD(Reviewed, "A host's timeline has the answers and outcomes that belong to it") {
  const auto lines = told({.host = "paste.test"});
  REQUIRE(lines.size() == 5);
  CHECK_THAT(lines[0], test::contains("asked POST https://paste.test/new"));
  CHECK(lines[1] == "approved (once) by the terminal");
  CHECK_THAT(lines[2], test::contains("spent by attempt " + upload.attempt.text));
  CHECK_THAT(lines[3], test::contains("allowed POST"));
  CHECK_THAT(lines[4], test::contains("status 200"));

  // These records name only an id, whose host is in a record before the range.
  CHECK(told({.host = "paste.test"}, {.first = while_held + 1}).size() == 4);
}

TEST_CASE_METHOD(Reviewed, "Each filter narrows the timeline") {
  const SessionId first = std::exchange(session, open_session());
  get("evil.test");

  CHECK(told({.verdict = Outcome::deny}).size() == 2);
  CHECK(told({.session = first.text.substr(0, 5), .verdict = Outcome::deny}).size() == 1);
  CHECK(told({.host = parse_host_filter("*.EVIL.test").value()}).size() == 1);
  CHECK(told({.tool = "read_*"}).size() == 1);
  CHECK(told({.tool = "read"}).empty());
  CHECK(told({.agent = "another"}).empty());

  const Range second =
      range_between(reader(), start + std::chrono::seconds{2}, start + std::chrono::seconds{2});
  REQUIRE(told({}, second).size() == 1);
  CHECK_THAT(told({}, second)[0], test::contains("cdn.evil.test"));
}

TEST_CASE_METHOD(Reviewed, "Why tells the rule, the taint, the answer and the spend") {
  apply_policy("# The rule is gone by now.\n");
  const std::string chain = chain_of(upload.attempt.text.substr(0, 4));

  CHECK(chain.starts_with("allowed POST https://paste.test/new"));
  for (const char* part : {"Rule /srv/policy.toml:8", "11 | clean_only = true", "session opened",
                           "tainted since 2023-11-14T22:13:23.000Z", "read_mail",
                           "approved (once) by the terminal", "spent by attempt", "status 200"}) {
    CHECK_THAT(chain, test::contains(part));
  }
  CHECK_THAT(chain, !test::contains("docs.test"));
  CHECK(chain_of(std::to_string(while_held)) == chain);
}

TEST_CASE_METHOD(Reviewed, "Why follows a grant back to the answer that gave it") {
  const Verdict asked = get("deploy.test");
  answer(asked, true, Scope::hour);
  const std::string chain = chain_of(get("deploy.test", "/later").attempt.text);

  CHECK_THAT(chain, test::contains("approved (1h) by the terminal"));
  CHECK_THAT(chain, test::contains("granted reading deploy.test:443"));
}

TEST_CASE_METHOD(Reviewed, "Why follows a tool's question to the call that spent the answer") {
  const Verdict asked = call("deploy");
  answer(asked, true);
  const Verdict spender = call("deploy", asked.approval);

  CHECK_THAT(chain_of(asked.attempt.text),
             test::contains("spent by attempt " + spender.attempt.text));
  CHECK_THAT(chain_of(spender.attempt.text), test::contains("approved (once)"));
  CHECK(chain_of(spender.attempt.text).starts_with("allowed"));
}

TEST_CASE_METHOD(Reviewed, "Why says what is wrong with an id") {
  tell(gate::Judge{{"twinaaaa"}, session, Malformed{}});
  tell(gate::Judge{{"twinbbbb"}, session, Malformed{}});

  CHECK_THROWS_WITH(chain_of("twin"), test::contains("any of: twinaaaa, twinbbbb"));
  CHECK_THROWS_WITH(chain_of("nothing"), test::contains("no record is about"));
  CHECK_THROWS_WITH(chain_of(session.text), test::contains("timeline --session"));
  CHECK_THROWS_WITH(chain_of("1"), test::contains("record 1 is not about"));
}

TEST_CASE_METHOD(Reviewed, "The state at a moment has what was live then") {
  const Instant granted_at = driver.now() + std::chrono::minutes{1};
  answer(get("deploy.test"), true, Scope::hour);
  tell(gate::Launch{{fresh_id()}, {.id = {fresh_id()}, .by = Principal::person}, {{"make"}}});
  wait(std::chrono::hours{2});

  const auto held = state_at(while_held);
  CHECK(held.at_pointer("/questions/0/id").as_string() == upload.attempt.text);
  CHECK(held.at_pointer("/questions/0/status") == "pending");
  CHECK(held.at_pointer("/leases/0/phase") == "held");
  CHECK(held.at("grants").as_array().empty());

  const auto later = state_at(granted_at);
  CHECK(later.at("questions").as_array().empty());
  CHECK(later.at_pointer("/grants/0/grant/scope") == "hour");
  CHECK(later.at_pointer("/execs/0/phase") == "provisioning");

  CHECK(state_at(driver.now()).at("grants").as_array().empty());
  CHECK(state_at(start - Duration{1}).at("seq") == 0);
}

TEST_CASE_METHOD(Reviewed, "A deadline that passed while no daemon ran is marked") {
  get("deploy.test");
  CHECK(state_at(driver.now()).at_pointer("/questions/0/expired") == false);
  CHECK(state_at(driver.now() + std::chrono::hours{1}).at_pointer("/questions/0/expired") == true);
}

TEST_CASE_METHOD(Reviewed,
                 "A report that begins between an answer and its spend knows the answer") {
  const Verdict asked = call("deploy");
  answer(asked, true);
  const std::uint64_t first = seq() + 1;
  call("deploy", asked.approval);

  const Incident gathered = gather_incident(reader(), {first, seq()}, {}, {});
  CHECK(gathered.inquiries.at(0).approved);
  CHECK_THAT(to_html(gathered), test::contains("no signature covers"));
}

TEST_CASE_METHOD(Reviewed, "A report has the lanes, the holds, the hosts and the secrets") {
  const SecretUse use{.name = {"TOKEN"}, .host = {"docs.test"}};
  append({.seq = seq() + 1,
          .time = driver.now(),
          .stream = gate_stream(agent),
          .input = gate::Input{gate::Judge{{"use"}, session, use}},
          .result = {.reply = Verdict{{"use"}, Outcome::allow, Reason::secret_bound}}});
  sync();
  const Incident gathered = gather_incident(reader(), {1, seq() + 1}, {}, {});

  REQUIRE(gathered.lanes.size() == 1);
  CHECK(gathered.lanes[0].taint.value().since == start + std::chrono::seconds{3});
  REQUIRE(gathered.inquiries.size() == 1);
  CHECK(gathered.inquiries[0].approved);
  CHECK(gathered.hosts.at("paste.test").while_tainted == 1);
  CHECK(gathered.hosts.at("docs.test").allowed == 1);
  CHECK(gathered.hosts.at("docs.test").bytes_received == 1024);
  CHECK(gathered.hosts.at("cdn.evil.test").denied == 1);
  CHECK(gathered.secrets.at("TOKEN").hosts == std::set<std::string>{"docs.test"});
  CHECK_THAT(to_html(gathered), test::contains("The log verifies"));
}

TEST_CASE_METHOD(Reviewed, "A report on a damaged log says so, and shows what can be read") {
  test::Forger{*this}.erase(store::Table::records, while_held + 1);
  const std::string page = to_html(incident());

  CHECK_THAT(page, test::contains("does not verify"));
  CHECK_THAT(page, test::contains("stops early"));
  CHECK_THAT(page, test::contains("paste.test"));
}

TEST_CASE_METHOD(Reviewed, "A long report drops routine traffic and keeps what matters") {
  pad_to(2 * Incident::longest_list);
  get("late.evil.test");
  const Incident gathered = incident();

  CHECK(gathered.entries.size() < 30);
  CHECK_THAT(describe(gathered.entries.back()), test::contains("late.evil.test"));
  CHECK(gathered.left_out.empty());
}

TEST_CASE_METHOD(Reviewed, "Recorded text stays text, in every output") {
  const std::string hostile = "\"'><script>alert(1)</script>\x1b[2J\xe2\x80\xae\r\nforged";
  agent = {hostile};
  apply_policy(test::staged_policy);
  session = {hostile};
  tell(gate::OpenSession{.id = session});
  taint(hostile);
  tell(gate::Receive{session, Principal::agent, hostile, Trust::external, 5});
  tell(gate::Launch{{hostile}, {.id = {"x" + hostile}, .by = Principal::person}, {{hostile}}});
  call(hostile);
  judge(Malformed{hostile, hostile});
  const Verdict held = get("paste.test", hostile);

  std::string all = chain_of(held.attempt.text) + state_text(driver.history(), driver.now(), "");
  timeline(reader(), {}, {}, {},
           [&](const Entry& entry) { all += to_text(entry) + to_json(entry); });
  const std::string page = to_html(incident());

  CHECK_THAT(page, test::contains("&#60;script&#62;"));
  CHECK_THAT(page, !test::contains("<script"));
  CHECK_THAT(all + page, !test::contains("\nforged"));
  CHECK(
      std::ranges::all_of(all + page, [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); }));
}

}  // namespace tipstaff::replay
