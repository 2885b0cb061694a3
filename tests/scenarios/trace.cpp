#include "tests/scenarios/trace.hpp"

#include <capnp/dynamic.h>
#include <capnp/message.h>
#include <fmt/format.h>

#include "kernel/base/overloaded.hpp"
#include "schemas/log.codec.hpp"

namespace tipstaff::test {
namespace {

bool is_union(capnp::StructSchema schema) {
  return schema.getUnionFields().size() > 0;
}

/// The chain of union members that are set, such as "gate.question.asked".
template <class Wire, class Value>
std::string kind_of(const Value& value) {
  capnp::MallocMessageBuilder message;
  wire::write(message.initRoot<Wire>(), value);

  std::vector<std::string> names;
  capnp::DynamicStruct::Reader level = capnp::toDynamic(message.getRoot<Wire>().asReader());
  while (is_union(level.getSchema())) {
    const auto member = KJ_ASSERT_NONNULL(level.which());
    names.emplace_back(member.getProto().getName().cStr());
    level = level.get(member).template as<capnp::DynamicStruct>();
  }
  return fmt::format("{}", fmt::join(names, "."));
}

void collect_kinds(capnp::StructSchema schema, const std::string& name,
                   std::set<std::string>& all) {
  if (!is_union(schema)) all.insert(name);
  for (const auto member : schema.getUnionFields()) {
    const std::string parent = name.ends_with(' ') ? name : name + ".";
    collect_kinds(member.getType().asStruct(), parent + member.getProto().getName().cStr(), all);
  }
}

std::string describe(const Verdict& verdict) {
  std::string text = fmt::format("{} {}", name_of(verdict.outcome), name_of(verdict.reason));
  for (const Reason reason : verdict.asked) {
    if (reason != verdict.reason) text += fmt::format(" +{}", name_of(reason));
  }
  if (verdict.approval) text += " approval=" + verdict.approval->text;
  if (verdict.grant) text += " grant=" + verdict.grant->text;
  if (verdict.reason == Reason::approvals_off) text += " say='" + verdict.detail + "'";
  if (verdict.rule && verdict.rule->line != 0) text += fmt::format(" line={}", verdict.rule->line);
  return text;
}

std::string describe(const Reply& reply) {
  return std::visit(
      Overloaded{
          [](const Done&) { return std::string{"changed"}; },
          [](const Refusal& refusal) { return fmt::format("refused {}", name_of(refusal.code)); },
          [](const Verdict& verdict) { return describe(verdict); },
          [](const Vetted& vetted) {
            return fmt::format("dial {}", fmt::join(vetted.addresses, " "));
          },
          [](const Scan& scan) { return std::string{name_of(scan.result)}; },
          [](const Exit& exit) { return fmt::format("{} {}", name_of(exit.ending), exit.status); },
      },
      reply);
}

std::string outcome_in(const Event& event) {
  const auto* part = std::get_if<gate::Event>(&event);
  const auto* parking = part == nullptr ? nullptr : std::get_if<gate::ParkingEvent>(part);
  const auto* due = parking == nullptr ? nullptr : std::get_if<gate::ResumeDue>(parking);
  return due == nullptr ? "" : fmt::format("({})", name_of(due->resume.outcome));
}

}  // namespace

std::string trace(const std::vector<Record>& records) {
  std::string text;
  for (const Record& record : records) {
    std::string line;
    for (const Event& event : record.result.events) {
      const std::string kind = kind_of<wire::Event>(event);
      line += " " + kind.substr(kind.find('.') + 1) + outcome_in(event);
    }
    if (!record.cause && !std::holds_alternative<Done>(record.result.reply)) {
      line += " => " + describe(record.result.reply);
    }
    for (const Notice& notice : record.result.notices) {
      if (notice.subject.starts_with("approval/")) continue;
      line += fmt::format(" [{}: {}]", notice.subject, describe(notice.content));
    }

    if (line.empty()) continue;
    const std::string id = record.stream.id.empty() ? "" : "/" + record.stream.id;
    text += fmt::format("{}{}:{}\n", name_of(record.stream.machine), id, line);
  }
  return text.empty() ? "nothing\n" : text;
}

std::set<std::string> kinds_in(const Record& record) {
  std::set<std::string> kinds{"input " + kind_of<wire::Input>(record.input)};
  for (const Event& event : record.result.events)
    kinds.insert("event " + kind_of<wire::Event>(event));
  return kinds;
}

std::set<std::string> all_kinds() {
  std::set<std::string> all;
  collect_kinds(capnp::Schema::from<wire::Input>(), "input ", all);
  collect_kinds(capnp::Schema::from<wire::Event>(), "event ", all);
  return all;
}

}  // namespace tipstaff::test
