// The readable form of a record. A walk over the schema names every field that is set, and the few
// types that have a better short form are given it.
#include <capnp/message.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "kernel/action/action.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/machine/stream.hpp"
#include "kernel/render/annotations.hpp"
#include "kernel/render/record.hpp"
#include "kernel/text/printable.hpp"
#include "kernel/text/time.hpp"
#include "schemas/log.codec.hpp"

namespace tipstaff::render {
namespace {

constexpr std::size_t longest_word = 120;
constexpr unsigned longest_list = 8;
constexpr std::size_t short_digest = 6;

/// Quoted where it could otherwise pass for several fields.
std::string word_of(std::string_view recorded) {
  std::string safe = text::printable(recorded, longest_word);
  if (!safe.empty() && safe.find_first_of(" \",") == std::string::npos) return safe;

  std::string quoted = "\"";
  for (const char character : safe) {
    if (character == '"') quoted += '\\';
    quoted += character;
  }
  return quoted + '"';
}

/// The member that a nest of unions holds, and its name.
struct Innermost {
  std::string name;
  capnp::DynamicStruct::Reader value;
};

/// The outermost name is left out: it is the machine, which the stream already tells.
Innermost innermost(capnp::DynamicStruct::Reader value) {
  Innermost found{.value = value};
  for (bool outermost = true; const auto member = chosen_member(found.value); outermost = false) {
    if (!found.name.empty()) found.name += '.';
    if (!outermost) found.name += field_name(*member);
    found.value = found.value.get(*member).as<capnp::DynamicStruct>();
  }
  return found;
}

class LineWriter {
 public:
  void word(std::string_view text) {
    if (!out_.empty()) out_ += ' ';
    out_ += text;
  }

  void fields(capnp::DynamicStruct::Reader value) {
    if (short_form(value)) return;

    for (const auto field : value.getSchema().getFields()) {
      if (!value.has(field, capnp::HasMode::NON_DEFAULT)) continue;

      const capnp::DynamicValue::Reader member = value.get(field);
      if (member.getType() == capnp::DynamicValue::STRUCT) {
        fields(member.as<capnp::DynamicStruct>());
      } else if (const std::string text = leaf(member, annotations_of(field).type);
                 text != "\"\"") {
        word(fmt::format("{}={}", field_name(field), text));
      }
    }
  }

  void verdict(const Verdict& verdict) {
    word(fmt::format("{} ({})", name_of(verdict.outcome), name_of(verdict.reason)));
    if (verdict.rule)
      word("rule=" + word_of(fmt::format("{}:{}", verdict.rule->file, verdict.rule->line)));
    if (verdict.approval) word("approval=" + word_of(verdict.approval->text));
    if (!verdict.detail.empty()) word("detail=" + word_of(verdict.detail));
  }

  void reply(const Reply& reply) {
    if (const auto* judged = std::get_if<Verdict>(&reply)) {
      verdict(*judged);
    } else if (const auto* refusal = std::get_if<Refusal>(&reply)) {
      word(fmt::format("refused ({}) {}", name_of(refusal->code), word_of(refusal->message)));
    }
  }

  std::string take() { return std::move(out_); }

 private:
  bool short_form(capnp::DynamicStruct::Reader value) {
    switch (value.getSchema().getProto().getId()) {
      case capnp::typeId<wire::Action>():
        word(summary_of(wire::read(value.as<wire::Action>())));
        return true;
      case capnp::typeId<wire::Command>():
        word(summary_of(wire::read(value.as<wire::Command>())));
        return true;
      case capnp::typeId<wire::Verdict>():
        verdict(wire::read(value.as<wire::Verdict>()));
        return true;
      case capnp::typeId<wire::PolicySource>():
        word("path=" + word_of(view_of(value.as<wire::PolicySource>().getPath())));
        return true;
      case capnp::typeId<wire::Exit>():
        exit(wire::read(value.as<wire::Exit>()));
        return true;
      default:
        return false;
    }
  }

  void exit(const Exit& exit) {
    word(fmt::format("{} status={}", name_of(exit.ending), exit.status));
    if (!exit.detail.empty()) word("detail=" + word_of(exit.detail));
  }

  static std::string list(capnp::DynamicList::Reader elements, std::string_view type) {
    std::string text;
    for (unsigned at = 0; at < std::min(elements.size(), longest_list); ++at) {
      text += (at == 0 ? "" : ",") + leaf(elements[at], type);
    }
    if (elements.size() > longest_list) text += fmt::format(",+{}", elements.size() - longest_list);
    return text;
  }

  static std::string leaf(const capnp::DynamicValue::Reader& value, std::string_view type) {
    if (value.getType() == capnp::DynamicValue::LIST) {
      return list(value.as<capnp::DynamicList>(), type);
    }
    if (type == "Instant") return text::format_instant(Instant{Duration{value.as<std::int64_t>()}});
    if (type == "Duration") return text::format_duration(Duration{value.as<std::int64_t>()});

    switch (value.getType()) {
      case capnp::DynamicValue::TEXT:
        return word_of(view_of(value.as<capnp::Text>()));
      case capnp::DynamicValue::DATA:
        return hex(view_of(value.as<capnp::Data>()).substr(0, short_digest));
      case capnp::DynamicValue::STRUCT: {
        LineWriter inner;
        inner.fields(value.as<capnp::DynamicStruct>());
        return "{" + inner.take() + "}";
      }
      default:
        return kj::str(value).cStr();
    }
  }

  std::string out_;
};

}  // namespace

std::string headline(const Record& record) {
  capnp::MallocMessageBuilder message;
  auto root = message.initRoot<wire::Record>();
  wire::write(root, record);

  LineWriter line;
  const Innermost input = innermost(root.asReader().getInput());
  line.word(input.name);
  line.fields(input.value);

  LineWriter result;
  result.reply(record.result.reply);
  for (const auto event : root.asReader().getResult().getEvents()) {
    result.word("+" + innermost(event).name);
  }
  if (const std::string came = result.take(); !came.empty()) line.word("=> " + came);
  return line.take();
}

std::string headline(const Event& event) {
  capnp::MallocMessageBuilder message;
  auto root = message.initRoot<wire::Event>();
  wire::write(root, event);

  LineWriter line;
  const Innermost leaf = innermost(root.asReader());
  line.word(leaf.name);
  line.fields(leaf.value);
  return line.take();
}

std::string line(const Record& record) {
  return fmt::format("{:>6} {} {} {}", record.seq, text::format_instant(record.time),
                     text::printable(to_string(record.stream), longest_word), headline(record));
}

}  // namespace tipstaff::render
