#include "kernel/tool/floors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>

#include "kernel/base/sha256.hpp"
#include "kernel/text/ascii.hpp"

namespace tipstaff::tool {
namespace {

constexpr std::size_t longest_sentence = 500;

/// A name's words in lower case, with a space around each: "fillLogin" is " fill login ".
class Words {
 public:
  explicit Words(std::string_view name) {
    for (std::size_t at = 0; at < name.size(); ++at) {
      const bool is_letter = text::is_alphanumeric(name[at]);
      if ((!is_letter || starts_word(name, at)) && spaced_.back() != ' ') spaced_ += ' ';
      if (is_letter) spaced_ += name[at];
    }
    if (spaced_.back() != ' ') spaced_ += ' ';
    spaced_ = text::lower_case(spaced_);
  }

  [[nodiscard]] bool has_any(std::initializer_list<std::string_view> phrases) const {
    return std::ranges::any_of(phrases, [&](std::string_view phrase) {
      for (auto at = spaced_.find(phrase); at != std::string::npos;
           at = spaced_.find(phrase, at + 1)) {
        if (spaced_[at - 1] == ' ' && spaced_[at + phrase.size()] == ' ') return true;
      }
      return false;
    });
  }

 private:
  /// At the capital of "fillLogin", and at the last one of "GPUStart".
  static bool starts_word(std::string_view name, std::size_t at) {
    if (at == 0 || !text::is_upper(name[at])) return false;
    return !text::is_upper(name[at - 1]) || (at + 1 < name.size() && text::is_lower(name[at + 1]));
  }

  std::string spaced_ = " ";
};

}  // namespace

Floor built_in_floor(std::string_view name) {
  const Words words{name};
  if (words.has_any({"login", "log in", "logon", "signin", "sign in"})) return Floor::login;

  if (words.has_any({"credential", "credentials", "password", "passwords", "secret", "secrets"}) &&
      words.has_any({"reveal", "get", "read", "show", "export", "fetch", "dump", "browser"})) {
    return Floor::reveal_credentials;
  }
  if (words.has_any({"install"})) return Floor::install;

  if (words.has_any({"plugin", "plugins", "skill", "skills", "extension", "extensions"})) {
    if (words.has_any({"import", "add"})) return Floor::install;
    if (words.has_any({"activate", "enable"})) return Floor::activate;
  }
  if (words.has_any({"gpu", "gpus", "compute", "instance", "instances", "vm", "cluster", "finetune",
                     "training"}) &&
      words.has_any({"start", "launch", "create", "provision", "rent", "power on"})) {
    return Floor::billable_compute;
  }
  if (words.has_any({"run instances", "gpu run", "run gpu"})) return Floor::billable_compute;
  return Floor::none;
}

Sensitivity built_in_sensitivity(std::string_view name) {
  const Words words{name};
  if (words.has_any({"identity write", "identity propose", "user write"})) {
    return Sensitivity::identity;
  }
  const bool sensitive =
      words.has_any({"oauth call", "skill propose", "browser navigate", "scheduler add cron"});
  return sensitive ? Sensitivity::sensitive : Sensitivity::none;
}

std::string sentence_for(Floor floor, const ToolCall& call) {
  switch (floor) {
    case Floor::login:
      return "log in to " + call.target;
    case Floor::reveal_credentials:
      return "reveal the credentials for " + call.target;
    case Floor::install:
      return "install " + call.target;
    case Floor::activate:
      return "activate " + call.target;
    case Floor::billable_compute:
      return "start " + call.target;
    case Floor::none:
    case Floor::other:
      break;
  }
  return fmt::format("run {} on {}", call.name, call.target);
}

std::optional<Digest> sentence_digest(std::string_view message) {
  constexpr std::string_view space = " \t\r\n";
  message.remove_prefix(std::min(message.find_first_not_of(space), message.size()));
  message = message.substr(0, message.find_last_not_of(space) + 1);
  if (message.ends_with('.')) message.remove_suffix(1);

  if (message.empty() || message.size() > longest_sentence) return std::nullopt;
  return sha256({text::lower_case(message.substr(0, 1)), message.substr(1)});
}

}  // namespace tipstaff::tool
