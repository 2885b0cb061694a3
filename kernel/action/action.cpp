#include "kernel/action/action.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <variant>
#include <vector>

#include "kernel/action/canonical_json.hpp"
#include "kernel/base/overloaded.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/net/request.hpp"
#include "kernel/skill/terms.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff {
namespace {

// Room for the longest method and host, so that padding cannot push the host out of sight.
constexpr std::size_t longest_summary = 400;

/// What is digested. Recorded approvals depend on every byte, so keys are written in sorted order.
struct Identity {
  std::string_view kind;
  std::string target;
  /// Canonical JSON.
  std::string arguments;
};

std::string body_json(const std::optional<Body>& body) {
  if (!body) return "null";

  constexpr std::array<std::string_view, 3> seen{"unread", "whole", "start"};
  return fmt::format(R"({{"digest":"{}","seen":"{}","size":{}}})", hex(body->digest),
                     seen.at(static_cast<std::size_t>(body->seen)), body->size);
}

Identity identity_of(const Malformed& malformed) {
  return {"malformed", malformed.attempt,
          fmt::format(R"({{"problem":{}}})", json_string(malformed.problem))};
}

Identity identity_of(const Request& request) {
  return {request.upgrade ? "upgrade" : "request", net::url_of(request),
          fmt::format(R"({{"body":{},"method":{}}})", body_json(request.body),
                      json_string(request.method))};
}

Identity identity_of(const Connection& connection) {
  return {"connection", net::to_string(net::Endpoint{connection.host, connection.port}), "{}"};
}

std::string json_list(const std::vector<std::string>& texts) {
  std::vector<std::string> quoted(texts.size());
  std::ranges::transform(texts, quoted.begin(), json_string);
  return fmt::format("[{}]", fmt::join(quoted, ","));
}

Identity identity_of(const Command& command) {
  std::string arguments = json_list(command.arguments);
  if (!command.sandbox.empty() || !command.image.empty()) {
    arguments = fmt::format(R"({{"image":{},"sandbox":{},"words":{}}})", json_string(command.image),
                            json_string(command.sandbox), arguments);
  }
  if (const std::optional<Placement>& placed = command.placement) {
    arguments =
        fmt::format(R"({{"command":{},"environment":{},"folder":{},"mounts":{},"phase":"{}"}})",
                    arguments, json_list(placed->environment), json_string(placed->folder),
                    json_list(placed->mounts), name_of(placed->phase));
  }
  return {"command", command.workspace, std::move(arguments)};
}

// However many requests lack it, and in whatever place, it is one thing to answer.
Identity identity_of(const SecretUse& use) {
  return {"secret", use.name.text, fmt::format(R"({{"host":{}}})", json_string(use.host.text))};
}

// All that it needs is written in its content.
Identity identity_of(const SkillSetup& setup) {
  return {"skill", setup.folder, fmt::format(R"({{"content":"{}"}})", hex(setup.content))};
}

std::string wording_of(const Malformed& malformed) {
  return malformed.attempt.empty() ? "a malformed request" : malformed.attempt;
}

std::string wording_of(const Request& request) {
  return fmt::format("{} {}", request.method, net::url_of(request));
}

std::string wording_of(const Connection& connection) {
  return "connection to " + net::to_string(net::Endpoint{connection.host, connection.port});
}

std::string wording_of(const Command& command) {
  const Placement placement = command.placement.value_or(Placement{});
  std::string line = "run";
  if (placement.phase != SandboxPhase::run)
    line += fmt::format(" for {}", name_of(placement.phase));
  if (!command.image.empty()) line += " in " + shell_word(command.image) + ":";
  if (command.sandbox == "subprocess") line += " unconfined:";
  for (const std::string& word : command.arguments) {
    line.append(" ").append(shell_word(word));
  }
  // After the words, so that they cannot push those out of sight.
  for (const std::string& variable : placement.environment) {
    line.append(&variable == placement.environment.data() ? " # with " : " ")
        .append(shell_word(variable));
  }
  return line;
}

std::string wording_of(const ToolCall& call) {
  return "call " + call.name;
}

std::string wording_of(const SkillSetup& setup) {
  const std::string needs = skill::tally_of(setup.needs);
  return fmt::format("set up the skill {}{}{}", setup.name, needs.empty() ? "" : ": ", needs);
}

std::string wording_of(const SecretUse& use) {
  return fmt::format("secret {} for {}", use.name.text, use.host.text);
}

}  // namespace

std::string shell_word(std::string_view word) {
  const auto is_plain = [](char c) {
    return text::is_alphanumeric(c) || text::has_any_of({&c, 1}, "%+,-./:=@_");
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string{word};

  std::string quoted = "'";
  for (const char c : word) {
    quoted += c == '\'' ? std::string_view{R"('\'')"} : std::string_view{&c, 1};
  }
  return quoted + "'";
}

Digest digest_of(std::string_view kind, std::string_view target, std::string_view arguments) {
  return sha256({R"({"arguments":)", arguments, R"(,"kind":)", json_string(kind), R"(,"target":)",
                 json_string(target), "}"});
}

Digest digest_of(const Action& action) {
  return std::visit(Overloaded{
                        // Its arguments are not in the log, so it was digested where it came in.
                        [](const ToolCall& call) { return call.digest; },
                        [](const auto& one) {
                          const auto [kind, target, arguments] = identity_of(one);
                          return digest_of(kind, target, arguments);
                        },
                    },
                    action);
}

std::string summary_of(const Action& action, std::string_view content) {
  std::string line = std::visit([](const auto& one) { return wording_of(one); }, action);
  if (std::holds_alternative<ToolCall>(action) && !content.empty())
    line.append(" ").append(content);
  return text::printable(line, longest_summary);
}

std::optional<Digest> content_of(const Action& action) {
  if (const auto* call = std::get_if<ToolCall>(&action)) return call->arguments;

  const auto* request = std::get_if<Request>(&action);
  if (request == nullptr || !request->body || request->body->seen == BodySeen::unread) return {};
  return request->body->digest;
}

}  // namespace tipstaff
