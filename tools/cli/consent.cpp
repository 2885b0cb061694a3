// approvals, approve and deny.
#include <fmt/core.h>

#include <memory>

#include "tools/cli/access.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/question_text.hpp"

namespace tipstaff::cli {
namespace {

struct ApprovalsOptions {
  std::optional<std::string> id;
  bool json = false;
};

struct AnswerOptions {
  std::vector<std::string> ids;
  api::Answer answer;
};

Result<int> show_question(rpc::Person& person, const std::string& id, bool json) {
  const auto detail = person.inspect(id);
  if (!detail) return failure(detail.error());

  fmt::print("{}", json ? question_json(*detail) + "\n" : whole_text(*detail));
  return 0;
}

Result<int> list_questions(rpc::Person& person, bool json) {
  const auto all = person.approvals();
  if (!all) return failure(all.error());

  std::vector<std::string> entries;
  for (const api::Pending& pending : *all) {
    entries.push_back(json ? question_json(pending) : brief_text(pending));
  }
  if (json) {
    print_json_array(entries);
    return 0;
  }

  for (const std::string& entry : entries) {
    fmt::print("{}\n", entry);
  }
  const std::string id = all->size() == 1 ? all->front().question.id.text : "ID";
  if (all->empty()) {
    fmt::print("Nothing is waiting for an answer.\n");
  } else {
    fmt::print("Answer with `tipstaff approve {0}` or `tipstaff deny {0}`.\n", id);
    fmt::print("`tipstaff approvals {}` shows the whole action.\n", id);
  }
  return 0;
}

Result<int> run_approvals(const ApprovalsOptions& options) {
  auto person = as_person();
  if (!person) return failure(person.error());
  if (options.id) return show_question(*person, *options.id, options.json);
  return list_questions(*person, options.json);
}

Result<int> answer_questions(const AnswerOptions& options) {
  auto person = as_person();
  if (!person) return failure(person.error());

  // One question that has just expired must not leave the others unanswered.
  int status = 0;
  for (const std::string& id : options.ids) {
    const auto decided = person->decide(id, options.answer);
    if (decided) {
      fmt::print("{} {}: {}\n", options.answer.approve ? "approved" : "denied",
                 decided->question.id.text, decided->summary);
    } else {
      fmt::print(stderr, "tipstaff: {}\n", decided.error().message);
      status = 1;
    }
  }
  return status;
}

CLI::App& add_answer(CLI::App& command, const std::shared_ptr<AnswerOptions>& options) {
  command.add_option("id", options->ids, "A question's id, or its first four or more characters")
      ->required();
  on_run(command, [options] { return answer_questions(*options); });
  return command;
}

}  // namespace

void add_consent_commands(CLI::App& app) {
  const auto listing = std::make_shared<ApprovalsOptions>();
  CLI::App& approvals = *app.add_subcommand("approvals", "List the questions that wait for you");
  approvals.add_option("id", listing->id, "Show this one's whole action");
  approvals.add_flag("--json", listing->json, "Print JSON");
  on_run(approvals, [listing] { return run_approvals(*listing); });

  const auto yes = std::make_shared<AnswerOptions>(AnswerOptions{.answer = {.approve = true}});
  add_answer(*app.add_subcommand("approve", "Allow the action that a question is about"), yes)
      .add_option("--for", "How far the approval reaches")
      ->check(CLI::IsMember({"once"}));

  add_answer(*app.add_subcommand("deny", "Refuse the action that a question is about"),
             std::make_shared<AnswerOptions>());
}

}  // namespace tipstaff::cli
