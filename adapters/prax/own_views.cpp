#include "adapters/prax/own_views.hpp"

#include <boost/json/value.hpp>

#include "kernel/text/time.hpp"

namespace tipstaff::prax {
namespace {

boost::json::value text_or_null(const std::string* text) {
  if (text == nullptr) return nullptr;
  return boost::json::string{*text};
}

boost::json::value time_or_null(Instant when) {
  if (when == Instant{}) return nullptr;
  return boost::json::string{text::format_instant(when)};
}

boost::json::value cause_of(const std::optional<Taint>& taint) {
  return text_or_null(taint ? &taint->cause : nullptr);
}

}  // namespace

boost::json::object view_of(const api::OpenedSession& opened) {
  return {{"id", opened.id.text}, {"token", opened.token}};
}

boost::json::object view_of(const api::SessionState& state) {
  return {{"id", state.id.text},
          {"agent", state.agent.text},
          {"task", state.task.text},
          {"taint", cause_of(state.taint)},
          {"untrusted", cause_of(state.untrusted)},
          {"externalTokens", state.budget.external},
          {"totalTokens", state.budget.total},
          {"unattended", state.unattended},
          {"parent", text_or_null(state.parent ? &state.parent->text : nullptr)}};
}

boost::json::object view_of(const api::Ruling& ruling) {
  const Verdict& verdict = ruling.verdict;
  return {{"outcome", name_of(verdict.outcome)},
          {"reason", name_of(verdict.reason)},
          {"attempt", verdict.attempt.text},
          {"approval", text_or_null(verdict.approval ? &verdict.approval->text : nullptr)},
          {"deadline", time_or_null(verdict.deadline)},
          {"explanation", ruling.explanation}};
}

boost::json::object view_of(const api::Progress& progress) {
  return {{"status", name_of(progress.status)}, {"deadline", time_or_null(progress.deadline)}};
}

boost::json::object view_of(const api::Content& content) {
  return {{"text", content.text},
          {"trust", name_of(content.tag.trust)},
          {"scan", name_of(content.scan.result)}};
}

boost::json::object view_of(const api::Screened& screened) {
  return {{"text", screened.text},
          {"leaked", screened.leaked},
          {"scan", name_of(screened.scan.result)}};
}

boost::json::object view_of(const TaskId& task) {
  return {{"task", task.text}};
}

boost::json::object view_of(const std::vector<api::Resume>& resumes) {
  boost::json::array all;
  for (const api::Resume& resume : resumes) {
    const auto* call = std::get_if<ToolCall>(&resume.question.action);
    all.emplace_back(boost::json::object{
        {"approval", resume.approval.text},
        {"outcome", name_of(resume.outcome)},
        {"tool", text_or_null(call != nullptr ? &call->name : nullptr)},
        {"argumentsJson", text_or_null(resume.arguments ? &*resume.arguments : nullptr)},
        {"explanation", resume.explanation}});
  }
  return {{"resumes", all}};
}

boost::json::object view_of(const std::vector<api::Variable>& placeholders) {
  boost::json::object all;
  for (const api::Variable& variable : placeholders) {
    all[variable.name] = variable.value;
  }
  return {{"placeholders", all}};
}

}  // namespace tipstaff::prax
