#include "tests/scenarios/commands.hpp"

#include <capnp/message.h>
#include <capnp/serialize-text.h>

#include <functional>
#include <iomanip>
#include <map>
#include <sstream>
#include <stdexcept>

#include "kernel/approval/scope.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/content/inbound.hpp"
#include "kernel/net/request.hpp"
#include "kernel/secret/binding.hpp"
#include "kernel/secret/login.hpp"
#include "kernel/text/time.hpp"
#include "kernel/tool/call.hpp"
#include "kernel/tool/definition.hpp"
#include "schemas/log.codec.hpp"

namespace tipstaff::test {
namespace {

const AgentName the_agent{"a"};

/// One command's words. Those with an equals sign, or that a command names, are options.
class Words {
 public:
  Words(Stage& on, const std::string& line, std::string lines)
      : stage{on}, block{std::move(lines)} {
    std::istringstream input{line};
    for (std::string word; input >> std::quoted(word, '\'');)
      words_.push_back(word);
    rest = line.substr(std::min(line.size(), line.find(" (")));
  }

  const std::string& operator[](std::size_t at) const { return words_.at(at); }

  [[nodiscard]] std::optional<std::string> option(const std::string& name) const {
    for (const std::string& word : words_) {
      if (word == name) return "";
      if (word.starts_with(name + "=")) return word.substr(name.size() + 1);
    }
    return std::nullopt;
  }

  /// "-" is the agent's own process.
  [[nodiscard]] SessionId session(std::size_t at) const {
    return {words_.at(at) == "-" ? "" : words_.at(at)};
  }

  void tell_gate(const gate::Input& input) const { stage.submit(gate_stream(the_agent), input); }

  Stage& stage;
  std::string block;
  /// From the first parenthesis on.
  std::string rest;

 private:
  std::vector<std::string> words_;
};

Machine machine_named(const std::string& name) {
  for (auto machine = Machine::registry; name_of(machine) != "unknown";
       machine = static_cast<Machine>(static_cast<int>(machine) + 1)) {
    if (name_of(machine) == name) return machine;
  }
  throw std::invalid_argument("no machine is called " + name);
}

Digest record_policy(const Words& words) {
  const PolicySource source{.path = "policy.toml", .text = words.block};
  words.tell_gate(gate::RecordPolicy{source});
  return policy::digest_of(source);
}

gate::OpenSession opening(const Words& words, const std::string& id) {
  gate::OpenSession open{
      .id = {id}, .by = words.option("by") == "person" ? Principal::person : Principal::agent};
  if (words.option("by") == "plugin") open.by = Principal::plugin;
  if (!words.block.empty()) open.policy = record_policy(words);
  open.question_limit = std::stoul(words.option("limit").value_or("0"));
  open.session_limit = std::stoul(words.option("sessions").value_or("0"));
  open.unattended = words.option("unattended").has_value();
  open.shared = words.option("shared").has_value();
  open.name = words.option("name").value_or("");
  if (const auto parent = words.option("parent")) open.parent = SessionId{*parent};
  if (const auto approval = words.option("resumes")) open.resumes = ApprovalId{*approval};
  return open;
}

void launch(const Words& words) {
  const auto timeout = words.option("timeout");
  words.tell_gate(gate::Launch{
      .exec = {words[1]},
      .session = opening(words, words[2]),
      .command = {.arguments = {words[3]}, .workspace = "/w"},
      .timeout = timeout ? text::parse_duration(*timeout).value() : Duration{},
      .relaunch =
          words.option("rerun") ? std::optional{gate::Relaunch{.always = true}} : std::nullopt,
      .watched = words.option("watched").has_value(),
  });
}

void host(const Words& words) {
  const std::string& phase = words[4];
  Placement placement;
  if (phase == "provision") placement.phase = SandboxPhase::provision;
  if (phase == "cleanup") placement.phase = SandboxPhase::cleanup;
  words.tell_gate(gate::Launch{
      .exec = {words[1]},
      .session = {.id = {words[1] + "s"}, .parent = words.session(2)},
      .command = {.arguments = {"make"},
                  .image = words.option("image").value_or(""),
                  .placement = placement},
      .timeout = std::chrono::minutes{1},
      .sandbox = words[3],
  });
}

void end_command(const Words& words) {
  const Stream stream = exec_stream(the_agent, {words[1]});
  words.stage.submit(stream, exec::Input{exec::End{{Ending::exited}}});
  words.stage.submit(stream, exec::Input{exec::Clean{}});
}

void hold_taint(const Words& words) {
  words.tell_gate(gate::HoldTaint{{words[1]}, "read .env", text::parse_duration(words[2]).value()});
}

void request(const Words& words) {
  Request request = net::parse_url(words[3], words[4]).value();
  if (const auto body = words.option("body")) {
    request.body = *body == "unread" ? Body{} : Body{BodySeen::whole, body->size(), sha256(*body)};
  }
  gate::Judge judge{{words[1]}, words.session(2), request};
  if (const auto attempt = words.option("continues")) judge.continues = AttemptId{*attempt};
  judge.question_limit = std::stoul(words.option("limit").value_or("0"));
  words.tell_gate(judge);
}

void call(const Words& words) {
  const Traits traits{.high_risk = words.option("high").has_value(),
                      .sink = words.option("sink").has_value(),
                      .floor = words.option("floor").has_value()};
  gate::Judge judge{
      {words[1]}, words.session(2), tool::describe_call(words[3], words[4], traits).action};
  if (const auto server = words.option("server")) {
    const tool::Definition listed{.digest = sha256(words.option("as").value_or(""))};
    tool::bind_to_server(std::get<ToolCall>(judge.action), *server,
                         words.option("as") ? &listed : nullptr);
  }
  if (const auto approval = words.option("spend")) judge.spend = ApprovalId{*approval};
  judge.ticketed = words.option("ticketed").has_value();
  words.tell_gate(judge);
}

void define(const Words& words) {
  words.tell_gate(gate::Define{{words[1]}, words[2], {{words[3], sha256(words[4])}}});
}

void set_secret(const Words& words) {
  const BoundHost bound = secret::parse_bound_host(words[2]).value();
  const SecretBinding binding =
      words.option("password") ? secret::binding_for({bound, "ada"}) : SecretBinding{{bound}};
  words.stage.submit(registry_stream(),
                     registry::Input{registry::SetSecret{{words[1]}, "version", binding}});
}

void use_secret(const Words& words) {
  const Request request = net::parse_url("GET", words[4]).value();
  SecretUse use{
      .name = {words[3]},
      .host = request.host,
      .port = request.port,
      .secure = request.secure,
      .place = secret::parse_place(words.option("in").value_or("header:Authorization")).value()};
  if (const registry::Secret* stored = find_secret(words.stage.world(), use.name)) {
    use.binding = stored->versions.front().binding;
  }
  if (const auto domain = words.option("login")) use.login = LoginUse{{"fill"}, {*domain}};
  words.tell_gate(gate::Judge{{words[1]}, words.session(2), use});
}

void receive(const Words& words, Trust trust, const std::string& text) {
  const Principal by = words.option("by") == "agent" ? Principal::agent : Principal::channel;
  words.tell_gate(content::admit({words[1]}, by, {.source = "web", .trust = trust}, text).input);
}

void read(const Words& words) {
  const Trust trust = words[2] == "external" ? Trust::external : Trust::system;
  receive(words, trust, std::string(4 * std::stoul(words[3]), 'x'));
}

void decide(const Words& words, bool approve) {
  const Scope scope = approval::parse_scope(words.option("for").value_or("once")).value();
  words.stage.submit(
      approval_stream(the_agent, {words[1]}),
      approval::Input{approval::Decide{.approve = approve, .by = "scenario", .scope = scope}});
}

void tell(const Words& words) {
  const std::size_t slash = words[1].find('/');
  const std::string machine = words[1].substr(0, slash);
  Stream to{.machine = machine_named(machine)};
  if (to.machine != Machine::registry) to.agent = the_agent;
  if (slash != std::string::npos) to.id = words[1].substr(slash + 1);

  capnp::MallocMessageBuilder message;
  auto input = message.initRoot<wire::Input>();
  const std::string text = "(" + machine + " =" + words.rest + ")";
  capnp::TextCodec{}.decode(text.c_str(), input);
  words.stage.submit(to, wire::read(input.asReader()));
}

Duration duration_in(const Words& words) {
  return text::parse_duration(words[1]).value();
}

}  // namespace

void run_command(Stage& stage, const std::string& line, const std::string& block) {
  static const std::map<std::string, std::function<void(const Words&)>> commands{
      {"policy",
       [](const Words& words) { words.tell_gate(gate::ApplyPolicy{record_policy(words)}); }},
      {"session", [](const Words& words) { words.tell_gate(opening(words, words[1])); }},
      {"launch", launch},
      {"host", host},
      {"end", end_command},
      {"hold", hold_taint},
      {"raise", [](const Words& words) { words.tell_gate(gate::Raise{{words[1]}, "read .env"}); }},
      {"renew", [](const Words& words) { words.tell_gate(gate::Renew{{words[1]}}); }},
      {"close", [](const Words& words) { words.tell_gate(gate::CloseSession{{words[1]}}); }},
      {"request", request},
      {"call", call},
      {"define", define},
      {"secret", set_secret},
      {"use", use_secret},
      {"read", read},
      {"say", [](const Words& words) { receive(words, Trust::user, words[2]); }},
      {"revoke", [](const Words& words) { words.tell_gate(gate::Revoke{{words[1]}}); }},
      {"finish", [](const Words& words) { words.tell_gate(gate::Finish{{words[1]}}); }},
      {"approve", [](const Words& words) { decide(words, true); }},
      {"deny", [](const Words& words) { decide(words, false); }},
      {"tell", tell},
      {"wait", [](const Words& words) { words.stage.wait(duration_in(words)); }},
      {"skip", [](const Words& words) { words.stage.skip(duration_in(words)); }},
      {"pause", [](const Words& words) { words.stage.pause(machine_named(words[1])); }},
      {"resume", [](const Words& words) { words.stage.resume(); }},
      {"restart", [](const Words& words) { words.stage.restart(); }},
  };

  const Words words{stage, line, block};
  const auto command = commands.find(words[0]);
  if (command == commands.end()) throw std::invalid_argument("unknown command: " + line);
  command->second(words);
}

}  // namespace tipstaff::test
