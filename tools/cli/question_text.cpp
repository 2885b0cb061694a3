#include "tools/cli/question_text.hpp"

#include <fmt/format.h>

#include <array>

#include "adapters/os/home.hpp"
#include "kernel/action/command_terms.hpp"
#include "kernel/approval/scope.hpp"
#include "kernel/base/base64.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/net/request.hpp"
#include "kernel/render/json.hpp"
#include "kernel/secret/binding.hpp"
#include "kernel/skill/terms.hpp"
#include "kernel/text/printable.hpp"
#include "schemas/terms.codec.hpp"
#include "tools/cli/output.hpp"

namespace tipstaff::cli {
namespace {

std::string labelled(std::string_view label, std::string_view value) {
  return fmt::format("{:<11}{}\n", label, text::printable(value));
}

std::string body_note(const Action& action) {
  const auto* request = std::get_if<Request>(&action);
  if (request == nullptr || !request->body) return "";

  const std::string size = counted(request->body->size, "byte");
  if (request->body->seen == BodySeen::whole) return fmt::format("with a body of {}\n", size);
  return fmt::format("the body is unseen past its first {}, and an approval lets all of it out\n",
                     size);
}

std::string whole_action(const SkillSetup& setup) {
  std::string lines;
  for (const auto& [label, value] : skill::terms_of(setup)) {
    lines += labelled(label, value);
  }
  return lines;
}

std::string agents_note(const Action& action) {
  // Nobody should approve a skill without having seen all that it asks for.
  if (const auto* setup = std::get_if<SkillSetup>(&action)) return whole_action(*setup);
  if (const auto* command = std::get_if<Command>(&action)) {
    if (const std::optional<Placement>& placement = command->placement) {
      return "in the folder " + text::printable(placement->folder) +
             " of a sandbox, with any input that the agent sends\n";
    }
    return "in the workspace " + text::printable(command->workspace) + "\n";
  }
  const auto* call = std::get_if<ToolCall>(&action);
  if (call == nullptr) return "";

  std::string lines;
  if (!call->server.empty()) lines += "of the server " + text::printable(call->server) + "\n";
  if (!call->note.empty()) lines += "| the agent says: " + text::printable(call->note) + "\n";
  return lines;
}

std::string whole_action(const Malformed& malformed) {
  return labelled("attempt", malformed.attempt) + labelled("problem", malformed.problem);
}

std::string whole_action(const Request& request) {
  return labelled("method", request.method) + labelled("url", net::url_of(request));
}

std::string whole_action(const Connection& connection) {
  return labelled("to", net::to_string(net::Endpoint{connection.host, connection.port}));
}

std::string whole_action(const Command& command) {
  std::string lines;
  for (const auto& [label, value] : command_terms(command)) {
    lines += labelled(label, value);
  }
  for (const std::string& argument : command.arguments) {
    lines += labelled("argument", argument);
  }
  return lines;
}

std::string whole_action(const ToolCall& call) {
  return labelled("tool", call.name) + labelled("arguments", counted(call.size, "byte"));
}

std::string whole_action(const SecretUse& use) {
  return labelled("secret", use.name.text) +
         labelled("for", net::to_string(net::Endpoint{use.host, use.port})) +
         labelled("in", secret::to_string(use.place));
}

/// The bar marks each line as the agent's, so that none can pass for Tipstaff's own words.
std::string quoted_content(std::string_view content) {
  std::string lines;
  while (!content.empty()) {
    const std::string_view line = content.substr(0, content.find('\n'));
    lines += "| " + text::printable(line) + "\n";
    content.remove_prefix(std::min(line.size() + 1, content.size()));
  }
  return lines;
}

}  // namespace

std::string brief_text(const api::Pending& pending) {
  const Question& question = pending.question;
  const std::string context =
      fmt::format("agent {}, {}{} left", pending.agent.text, question.parked ? "parked, " : "",
                  time_until(question.deadline));
  const std::string notes = body_note(question.action) + agents_note(question.action) + pending.why;
  return fmt::format("{}  {}\n{}  {}\n", styled(Style::yellow, question.id.text),
                     styled(Style::bold, pending.summary), indented(notes, "  "),
                     styled(Style::faint, context));
}

std::string whole_text(const api::Detail& detail) {
  const Question& question = detail.pending.question;
  std::string lines =
      std::visit([](const auto& action) { return whole_action(action); }, question.action);
  lines += labelled("digest", hex(question.digest));
  if (question.taint) lines += labelled("taint", "the session " + question.taint->cause);
  if (question.untrusted)
    lines += labelled("untrusted", "the session " + question.untrusted->cause);
  if (detail.content) lines += "\n" + quoted_content(*detail.content);
  return brief_text(detail.pending) + "\n" + indented(lines, "  ");
}

std::string reach_text(const Question& question, Scope scope) {
  constexpr std::array<std::string_view, 5> spans{"", "this task", "this session", "an hour",
                                                  "a day"};
  const auto access = approval::access_for(question.action);
  if (scope == Scope::once || !access) return "just this, once";
  return fmt::format("{}, for {}", approval::describe(*access),
                     spans.at(static_cast<std::size_t>(scope)));
}

std::string answer_text(const api::Pending& decided, const api::Answer& answer) {
  const std::string& id = decided.question.id.text;
  if (!answer.approve) {
    return fmt::format("denied {}: {}\n{}", id, decided.summary,
                       decided.question.parked ? "  The parked work is not done.\n" : "");
  }

  std::string lines = fmt::format("approved {}: {}\n", id, decided.summary);
  if (answer.scope != Scope::once) {
    lines += fmt::format("  This allows {}. To end that: tipstaff revoke {}\n",
                         reach_text(decided.question, answer.scope), id);
  }
  if (const auto home = os::find_home(); home && decided.reruns) {
    lines += fmt::format("  Its command runs again. The output goes to {}\n",
                         home->rerun_output(id).string());
  }
  return lines;
}

std::string question_json(const api::Pending& pending) {
  std::vector<std::string> scopes;
  scopes.reserve(pending.scopes.size());
  for (const Scope scope : pending.scopes) {
    scopes.push_back(render::json_string(approval::word_for(scope)));
  }
  return json_with({{"summary", render::json_string(pending.summary)},
                    {"agent", render::json_string(pending.agent.text)},
                    {"why", render::json_string(pending.why)},
                    {"scopes", fmt::format("[{}]", fmt::join(scopes, ","))}},
                   render::json_as<wire::Question>(pending.question, wire::write));
}

std::string question_json(const api::Detail& detail) {
  const std::string none = "null";
  const auto& content = detail.content;
  return json_with({{"content", content ? render::json_string(*content) : none},
                    {"contentBase64", content ? render::json_string(base64(*content)) : none}},
                   question_json(detail.pending));
}

}  // namespace tipstaff::cli
