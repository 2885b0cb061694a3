// What an agent's credentials can and cannot do. The methods are taken from the schema, so one that
// is added later is tried too.
#include <capnp/dynamic.h>

#include <algorithm>

#include "adapters/rpc/remote.hpp"
#include "adapters/rpc/socket.hpp"
#include "tests/api/daemon.hpp"

namespace tipstaff::test {
namespace {

/// Gives every text the same word, and everything else its most permissive-looking value.
void fill(capnp::DynamicStruct::Builder value, const std::string& word) {
  for (const auto field : value.getSchema().getNonUnionFields()) {
    const capnp::Type type = field.getType();
    if (std::string_view{field.getProto().getName().cStr()} == "arguments" && type.isText()) {
      value.set(field, deploy.arguments.c_str());
    } else if (type.isText()) {
      value.set(field, word.c_str());
    } else if (type.isBool()) {
      value.set(field, true);
    } else if (type.isInt64()) {
      value.set(field, 1);
    } else if (type.isStruct()) {
      fill(value.init(field).as<capnp::DynamicStruct>(), word);
    } else if (type.isList() && type.asList().getElementType().isText()) {
      value.init(field, 1).as<capnp::DynamicList>().set(0, word.c_str());
    }
  }
}

/// A connection with none of the client library's manners.
class RawClient {
 public:
  explicit RawClient(Result<os::Fd> socket) : link_{std::move(socket.value())} {}

  capnp::Response<wire::api::Door::LoginResults> log_in(const std::string& token) {
    auto request = link_.door().loginRequest();
    request.setToken(token.c_str());
    return request.send().wait(scope());
  }

  wire::api::Session::Client open_session(wire::api::Agent::Client agent) {
    return agent.openSessionRequest().send().wait(scope()).getSession();
  }

  /// The results as text, or "unimplemented".
  std::string call(capnp::Capability::Client target, capnp::InterfaceSchema::Method method,
                   const std::string& word) {
    auto typed = target.castAs<capnp::DynamicCapability>(method.getContainingInterface());
    auto request = typed.newRequest(method);
    fill(request, word);
    try {
      const auto response = request.send().wait(scope());
      return kj::str(capnp::DynamicStruct::Reader{response}).cStr();
    } catch (const kj::Exception& fault) {
      REQUIRE(fault.getType() == kj::Exception::Type::UNIMPLEMENTED);
      return "unimplemented";
    }
  }

  kj::WaitScope& scope() { return link_.io().waitScope; }

 private:
  rpc::Link link_;
};

template <class Interface>
auto methods_of() {
  return capnp::Schema::from<Interface>().getMethods();
}

bool loosens(const Event& event) {
  const auto* of_gate = std::get_if<gate::Event>(&event);
  const auto* of_approval = std::get_if<approval::Event>(&event);
  return std::get_if<approval::Approved>(of_approval) != nullptr ||
         std::get_if<approval::Denied>(of_approval) != nullptr ||
         std::get_if<approval::Spent>(of_approval) != nullptr ||
         std::get_if<gate::PolicyEvent>(of_gate) != nullptr ||
         std::get_if<gate::GrantEvent>(of_gate) != nullptr ||
         std::get_if<gate::UserSpoke>(std::get_if<gate::ContentEvent>(of_gate)) != nullptr ||
         std::get_if<gate::TaintLapsed>(std::get_if<gate::TaintEvent>(of_gate)) != nullptr;
}

/// Another agent with one of everything: a question, an approval, a resume, a grant and taint.
struct Neighbour {
  explicit Neighbour(const ServedApi& api)
      : agent{api.agent("neighbour")}, opened{must(agent.open_session({.unattended = true}))} {
    rpc::Session& session = opened.session;
    must(session.raise_taint("read something confidential"));
    ids = {question_about(session, {"deploy", R"({"confidential":1})"}).text,
           question_about(session).text,
           question_about(session, {"wipe", "{}", {.high_risk = true}}).text, opened.facts.id.text};
    must(api.person().decide(ids[1], {.approve = true}));
    must(api.person().decide(ids[2], {.approve = true, .scope = Scope::day}));
  }

  rpc::Agent agent;
  rpc::OpenedSession opened;
  std::vector<std::string> ids;
};

}  // namespace

TEST_CASE("no Agent or Session method decides, loosens, or shows another agent's data") {
  const ServedApi api;
  const Neighbour neighbour{api};
  const std::string token = api.add_agent("prober");
  rpc::Session asker = must(must(must(api.log_in(token)).agent()).open_session()).session;
  must(asker.raise_taint("read the mail"));

  std::vector<std::string> words = neighbour.ids;
  words.insert(words.end(), {question_about(asker).text, "neighbour", "deploy", ""});
  const std::uint64_t from = api.records().size() + 1;

  RawClient client{rpc::connect_unix(api.home().socket())};
  wire::api::Agent::Client agent = client.log_in(token).getAgent();
  const auto check = [&](const std::string& word, const std::string& results) {
    INFO(word << " gave " << results);
    CHECK(results != "unimplemented");
    CHECK(results.find("confidential") == std::string::npos);
    CHECK(results.find("status = approved") == std::string::npos);
    CHECK(results.find("reason = approved") == std::string::npos);
    for (const std::string& id : neighbour.ids) {
      CHECK((id == word || results.find(id) == std::string::npos));
    }
  };
  for (const std::string& word : words) {
    for (const auto method : methods_of<wire::api::Agent>()) {
      check(word, client.call(agent, method, word));
    }
    for (const auto method : methods_of<wire::api::Session>()) {
      check(word, client.call(client.open_session(agent), method, word));
    }
  }

  // Its own question and the neighbour's approval are for this very call, and neither lets it by.
  for (const std::string& id : {words[1], words[4]}) {
    CHECK(must(asker.spend({id}, deploy)).verdict.outcome == Outcome::deny);
  }
  CHECK(must(asker.describe()).taint);
  for (const Record& record : api.records(from)) {
    INFO("record " << record.seq);
    CHECK(record.stream.agent.text != "neighbour");
    CHECK(std::ranges::none_of(record.result.events, loosens));
  }
}

TEST_CASE("an agent's capabilities answer no method of a person, an auditor or a channel") {
  const ServedApi api;
  RawClient client{rpc::connect_unix(api.home().socket())};
  const auto login = client.log_in(api.add_agent("prober"));
  CHECK_FALSE((login.hasPerson() || login.hasAuditor() || login.hasChannel() || login.hasExec()));

  std::vector<capnp::Capability::Client> held;
  held.emplace_back(login.getAgent());
  held.emplace_back(client.open_session(login.getAgent()));
  for (auto& capability : held) {
    for (const auto& methods : {methods_of<wire::api::Person>(), methods_of<wire::api::Auditor>(),
                                methods_of<wire::api::Channel>()}) {
      for (const auto method : methods) {
        CHECK(client.call(capability, method, "prober") == "unimplemented");
      }
    }
  }
}

TEST_CASE("a channel reaches only its own agent's sessions") {
  const ServedApi api;
  const Neighbour neighbour{api};
  std::ignore = api.add_agent("a");
  const std::string token = must(api.person().issue_token(api::Role::channel, "a"));
  rpc::Channel channel = must(must(api.log_in(token)).channel());

  CHECK(refusal_of(channel.deliver(neighbour.opened.facts.id, "chat", Trust::user, "hi")) ==
        RefusalCode::unknown);
}

TEST_CASE("revoking a token disarms every method of the capabilities that came from it") {
  const ServedApi api;
  RawClient client{rpc::connect_unix(api.home().socket())};
  wire::api::Agent::Client agent = client.log_in(api.add_agent("a")).getAgent();
  wire::api::Session::Client session = client.open_session(agent);
  const std::string word = "0123456789ab";

  SECTION("when it is revoked") {
    must(api.person().revoke_token(api::Role::agent, "a"));
  }
  SECTION("when it is replaced") {
    must(api.person().issue_token(api::Role::agent, "a"));
  }
  SECTION("when the agent is removed") {
    must(api.person().remove_agent({"a"}));
  }

  for (const auto method : methods_of<wire::api::Agent>()) {
    CHECK_THAT(client.call(agent, method, word), contains("the token is not valid"));
  }
  for (const auto method : methods_of<wire::api::Session>()) {
    CHECK_THAT(client.call(session, method, word), contains("the token is not valid"));
  }
}

TEST_CASE("an auditor reads the log until its token is revoked") {
  const ServedApi api;
  const rpc::Login login =
      must(api.log_in(must(api.person().issue_token(api::Role::auditor, "m"))));
  rpc::Auditor auditor = must(login.auditor());
  CHECK_FALSE(must(auditor.read(1, false)).empty());
  CHECK(refusal_of(login.person()) == RefusalCode::forbidden);

  must(api.person().revoke_token(api::Role::auditor, "m"));

  CHECK(refusal_of(auditor.read(1, false)) == RefusalCode::forbidden);
  CHECK(refusal_of(auditor.status()) == RefusalCode::forbidden);
}

TEST_CASE("an agent on TCP cannot have the daemon run a command in a workspace of its choice") {
  const ServedApi api;
  const std::string token = api.add_agent("a");
  const auto refused_over = [&](Result<os::Fd> socket) {
    RawClient client{std::move(socket)};
    auto request = client.log_in(token).getAgent().launchRequest();
    wire::write(request.initLaunch(), api::Launch{.command = {{"true"}, "/anywhere"},
                                                  .unattended = true,
                                                  .relaunch = api::Relaunch{.always = true}});
    return request.send().wait(client.scope()).hasRefusal();
  };

  CHECK(refused_over(rpc::connect_loopback("127.0.0.1:" + std::to_string(api.port()))));
  CHECK_FALSE(refused_over(rpc::connect_unix(api.home().socket())));
}

TEST_CASE("a sandbox's door gives its own session, which launches nothing") {
  const ServedApi api;
  const api::Launch launch{.command = {{"true"}}};
  rpc::Launched launched = must(api.person().launch({"a"}, std::nullopt, launch));

  // A real sandbox has a loopback of its own, so the port is free there and may not be here.
  const auto door = rpc::listen_loopback(capabilities::sandbox_door_port);
  if (!door) {
    WARN("skipped: " << door.error());
    return;
  }
  must(launched.exec.value().serve(std::array{door->get()}));

  RawClient client{rpc::connect_loopback("127.0.0.1:" + std::to_string(rpc::port_of(*door)))};
  CHECK(client.log_in(ServedApi::person_key).hasRefusal());
  CHECK(client.log_in(launched.facts.token).hasRefusal());

  wire::api::Session::Client session = client.log_in("").getSession();
  const auto state = session.describeRequest().send().wait(client.scope());
  CHECK(wire::read(state.getState()).id == launched.facts.session);

  auto request = session.delegateRequest().send().getSession().launchRequest();
  wire::write(request.initLaunch(), launch);
  CHECK(wire::read(request.send().wait(client.scope()).getRefusal()).code ==
        RefusalCode::forbidden);
}

TEST_CASE("an agent cannot make the daemon hold more than its limits") {
  const ServedApi api{{.sessions = 2}};
  rpc::Agent agent = api.agent("a");
  const api::Launch endless{.command = {.arguments = std::vector<std::string>(100'000)}};
  CHECK(refusal_of(agent.launch(endless)) == RefusalCode::over_limit);

  std::optional<rpc::OpenedSession> dropped = must(agent.open_session());
  rpc::Session held = must(agent.open_session()).session;
  CHECK(refusal_of(agent.open_session()) == RefusalCode::over_limit);
  CHECK(refusal_of(agent.launch({.command = {{"true"}}})) == RefusalCode::over_limit);

  // A session that nobody holds makes way.
  const std::string token = dropped->facts.token;
  dropped.reset();
  CHECK(eventually([&] { return agent.open_session().has_value(); }));
  CHECK_FALSE(api.log_in(token));
  CHECK(held.describe());
}

}  // namespace tipstaff::test
