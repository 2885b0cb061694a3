// approvals, watch, approve, deny, grants and revoke.
#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "kernel/approval/scope.hpp"
#include "kernel/render/json.hpp"
#include "schemas/terms.codec.hpp"
#include "tools/cli/access.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/question_text.hpp"
#include "tools/cli/watch.hpp"

namespace tipstaff::cli {
namespace {

struct ConsentOptions {
  std::optional<std::string> id;
  std::vector<std::string> ids;
  std::string scope = "once";
  bool json = false;
};

/// The first choice for each question comes first here too.
void print_how_to_answer(const std::vector<api::Pending>& all) {
  const api::Pending& first = all.front();
  const std::string id = all.size() == 1 ? first.question.id.text : "ID";
  const auto row = [](const std::string& command, std::string_view meaning) {
    fmt::print("  tipstaff {:<36}{}\n", command, styled(Style::faint, meaning));
  };

  fmt::print("\n");
  if (!first.scopes.empty() && first.scopes.front() != Scope::once) {
    const Scope scope = first.scopes.front();
    row(fmt::format("approve {} --for {}", id, approval::word_for(scope)),
        all.size() == 1 ? reach_text(first.question, scope) : "that host, for this session");
  }
  const auto wants_secret = [](const api::Pending& one) {
    return std::holds_alternative<SecretUse>(one.question.action);
  };
  if (!std::ranges::all_of(all, wants_secret)) row("approve " + id, "just this, once");
  row("deny " + id, "refuse it");
  row("approvals " + id, "see the whole action");
}

Result<int> show_question(rpc::Person& person, const std::string& id, bool json) {
  const auto detail = person.inspect(id);
  if (!detail) return failure(detail.error());

  fmt::print("{}", json ? question_json(*detail) + "\n" : whole_text(*detail));
  return 0;
}

Result<int> list_questions(rpc::Person& person, bool json) {
  const auto all = person.approvals();
  if (!all) return failure(all.error());

  const auto as_json = [](const api::Pending& pending) { return question_json(pending); };
  print_list(*all, json, as_json, brief_text, "Nothing is waiting for an answer.");
  if (!json && !all->empty()) print_how_to_answer(*all);
  return 0;
}

Result<int> run_approvals(const ConsentOptions& options) {
  auto person = as_person();
  if (!person) return failure(person.error());
  if (options.id) return show_question(*person, *options.id, options.json);
  return list_questions(*person, options.json);
}

/// One id that has just expired does not keep the others from being dealt with.
Result<int> for_each_id(
    const std::vector<std::string>& ids,
    const std::function<Answer<std::string>(rpc::Person&, const std::string&)>& act) {
  auto person = as_person();
  if (!person) return failure(person.error());

  int status = 0;
  for (const std::string& id : ids) {
    if (const auto done = act(*person, id)) {
      fmt::print("{}", *done);
    } else {
      fmt::print(stderr, "tipstaff: {}\n", done.error().message);
      status = 1;
    }
  }
  return status;
}

Result<int> answer_questions(const ConsentOptions& options, bool approve) {
  const auto scope = approval::parse_scope(options.scope);
  if (!scope) return failure("--for: " + scope.error());

  const api::Answer answer{.approve = approve, .scope = *scope};
  return for_each_id(options.ids, [&](rpc::Person& person, const std::string& id) {
    return person.decide(id, answer).map([&](const auto& one) { return answer_text(one, answer); });
  });
}

std::string grant_text(const api::HeldGrant& held) {
  const Grant& grant = held.grant;
  const std::string context =
      fmt::format("agent {}, for {}, {} left at most, {}{}", held.agent.text,
                  approval::word_for(grant.scope), time_until(grant.expires),
                  counted(grant.uses, "use"), grant.tainted ? "" : ", only while clean");
  return fmt::format("{}  {}\n  {}\n", styled(Style::yellow, grant.id.text),
                     styled(Style::bold, held.summary), styled(Style::faint, context));
}

std::string grant_json(const api::HeldGrant& held) {
  return json_with({{"summary", render::json_string(held.summary)},
                    {"agent", render::json_string(held.agent.text)}},
                   render::json_as<wire::Grant>(held.grant, wire::write));
}

Result<int> list_grants(bool json) {
  auto person = as_person();
  if (!person) return failure(person.error());
  const auto grants = person->grants();
  if (!grants) return failure(grants.error());

  print_list(*grants, json, grant_json, grant_text, "No grant is in force.");
  return 0;
}

Result<int> revoke_grants(const std::vector<std::string>& ids) {
  return for_each_id(ids, [](rpc::Person& person, const std::string& id) {
    return person.revoke(id).map([](const api::HeldGrant& held) {
      return fmt::format("revoked {}: {}\n", held.grant.id.text, held.summary);
    });
  });
}

}  // namespace

void add_consent_commands(CLI::App& app) {
  const auto options = std::make_shared<ConsentOptions>();
  const auto taking_ids = [&](const char* name, const char* purpose) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name, purpose);
    command.add_option("id", options->ids, "An id, or its first four or more characters")
        ->required();
    return command;
  };

  CLI::App& approvals = *app.add_subcommand("approvals", "List the questions that wait for you");
  approvals.add_option("id", options->id, "Show this one's whole action");
  approvals.add_flag("--json", options->json, "Print JSON");
  on_run(approvals, [options] { return run_approvals(*options); });

  on_run(*app.add_subcommand("watch", "Answer questions as they come, in a second terminal"),
         watch_questions);

  CLI::App& approve = taking_ids("approve", "Allow the action that a question is about");
  approve.add_option("--for", options->scope, "How far the approval reaches (default: once)")
      ->type_name("once|task|session|1h|1d");
  on_run(approve, [options] { return answer_questions(*options, true); });

  on_run(taking_ids("deny", "Refuse the action that a question is about"),
         [options] { return answer_questions(*options, false); });

  CLI::App& grants = *app.add_subcommand("grants", "List the approvals that reach beyond once");
  grants.add_flag("--json", options->json, "Print JSON");
  on_run(grants, [options] { return list_grants(options->json); });

  on_run(taking_ids("revoke", "End a grant"), [options] { return revoke_grants(options->ids); });
}

}  // namespace tipstaff::cli
