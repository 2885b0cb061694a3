#include "kernel/content/inbound.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/base/sha256.hpp"
#include "kernel/text/printable.hpp"
#include "kernel/text/time.hpp"
#include "kernel/tool/floors.hpp"

namespace tipstaff::content {
namespace {

constexpr std::size_t longest_source = 150;

/// A quarter of the characters, rounded up.
std::uint64_t tokens_in(std::string_view text) {
  const auto starts_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
  return (static_cast<std::uint64_t>(std::ranges::count_if(text, starts_character)) + 3) / 4;
}

// Every "<" is escaped, not just the closing tag: a model also reads one that is spaced, cased or
// padded with invisible characters as the end.
std::string escape_markup(std::string_view text, bool in_attribute) {
  std::string escaped;
  escaped.reserve(text.size());
  for (const char c : text) {
    if (c == '&') {
      escaped += "&amp;";
    } else if (c == '<') {
      escaped += "&lt;";
    } else if (in_attribute && (c == '"' || c == '>')) {
      escaped += c == '"' ? "&quot;" : "&gt;";
    } else {
      escaped += c;
    }
  }
  return escaped;
}

}  // namespace

Inbound admit(const SessionId& session, Principal by, const Tag& tag, std::string_view text,
              std::string_view canary) {
  Inbound inbound{.input = {.session = session,
                            .by = by,
                            .source = text::printable(tag.source, longest_source),
                            .trust = tag.trust,
                            .tokens = tokens_in(text)}};
  if (tag.trust == Trust::user) inbound.input.sentence = tool::sentence_digest(text);

  if (tag.trust == Trust::external) {
    inbound.text = fmt::format(
        "<external_content trust=\"external\" source=\"{}\" time=\"{}\">\n{}\n</external_content>",
        escape_markup(inbound.input.source, true), text::format_instant(tag.time),
        escape_markup(text, false));
  } else {
    inbound.text = text;
  }

  if (!canary.empty()) {
    inbound.input.canary = sha256(canary);
    inbound.text += fmt::format("\n<!-- canary:{} -->", canary);
  }
  return inbound;
}

}  // namespace tipstaff::content
