#include "adapters/http/message.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace tipstaff::http {
namespace {

constexpr auto hop_by_hop = std::to_array<std::string_view>({
    "Connection",
    "Keep-Alive",
    "Proxy-Authenticate",
    "Proxy-Authorization",
    "Proxy-Connection",
    "Upgrade",
});

auto named(std::string_view name) {
  return [name](const Field& field) { return same_name(field.name, name); };
}

std::string_view without_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

template <class Use>
void for_each_member(const Fields& fields, std::string_view name, const Use& use) {
  for (const Field& field : fields.all) {
    if (!same_name(field.name, name)) continue;

    for (std::string_view rest = field.value; !rest.empty();) {
      const std::string_view member = rest.substr(0, rest.find(','));
      rest.remove_prefix(std::min(member.size() + 1, rest.size()));
      if (const auto word = without_blanks(member); !word.empty()) use(word);
    }
  }
}

void write_part(std::string& out, std::string_view part, std::string_view ending) {
  if (part.find('\r') != std::string_view::npos || part.find('\n') != std::string_view::npos) {
    throw std::invalid_argument{"a line break in an HTTP head"};
  }
  out += part;
  out += ending;
}

std::string_view version_of(const Head& head) {
  return head.version == 10 ? "HTTP/1.0" : "HTTP/1.1";
}

/// Without a body the fields stay: in the answer to HEAD they describe the body that GET has.
void state_framing(Head& head) {
  using enum Framing::Kind;
  const Framing::Kind kind = head.framing.kind;
  if (kind == none) return;

  if (kind != length) head.fields.erase("Content-Length");
  if (kind != chunked) head.fields.erase("Transfer-Encoding");
  if (kind == length) head.fields.set("Content-Length", std::to_string(head.framing.length));
  if (kind == chunked) head.fields.set("Transfer-Encoding", "chunked");
}

}  // namespace

const std::string* Fields::find(std::string_view name) const {
  const auto found = std::ranges::find_if(all, named(name));
  return found == all.end() ? nullptr : &found->value;
}

std::size_t Fields::count(std::string_view name) const {
  return static_cast<std::size_t>(std::ranges::count_if(all, named(name)));
}

std::vector<std::string_view> Fields::members(std::string_view name) const {
  std::vector<std::string_view> found;
  for_each_member(*this, name, [&](std::string_view member) { found.push_back(member); });
  return found;
}

bool Fields::lists(std::string_view name, std::string_view member) const {
  bool found = false;
  for_each_member(*this, name, [&](std::string_view each) { found |= same_name(each, member); });
  return found;
}

void Fields::set(std::string_view name, std::string value) {
  const auto first = std::ranges::find_if(all, named(name));
  if (first == all.end()) {
    all.push_back({std::string{name}, std::move(value)});
    return;
  }

  first->value = std::move(value);
  all.erase(std::remove_if(first + 1, all.end(), named(name)), all.end());
}

void Fields::erase(std::string_view name) {
  std::erase_if(all, named(name));
}

bool Head::persistent() const {
  const auto asks = [this](std::string_view option) {
    return fields.lists("Connection", option) || fields.lists("Proxy-Connection", option);
  };
  return !asks("close") && (version == 11 || asks("keep-alive"));
}

void Head::remove_hop_by_hop() {
  // A message without its Host would not be the one that was judged.
  std::vector<std::string> options;
  for_each_member(fields, "Connection", [&](std::string_view option) {
    if (!same_name(option, "Host") && !same_name(option, "Keep-Alive"))
      options.emplace_back(option);
  });

  std::erase_if(fields.all, [&](const Field& field) {
    const auto is_it = [&](std::string_view name) { return same_name(name, field.name); };
    return std::ranges::any_of(hop_by_hop, is_it) || std::ranges::any_of(options, is_it);
  });
}

void write_fields(std::string& out, const Fields& fields) {
  for (const Field& field : fields.all) {
    write_part(out, field.name, ": ");
    write_part(out, field.value, "\r\n");
  }
  out += "\r\n";
}

void write_head(std::string& out, RequestHead& head) {
  state_framing(head);
  write_part(out, head.method, " ");
  write_part(out, head.target, " ");
  write_part(out, version_of(head), "\r\n");
  write_fields(out, head.fields);
}

void write_head(std::string& out, ResponseHead& head) {
  state_framing(head);
  write_part(out, version_of(head), " ");
  write_part(out, std::to_string(head.status), " ");
  write_part(out, head.reason, "\r\n");
  write_fields(out, head.fields);
}

}  // namespace tipstaff::http
