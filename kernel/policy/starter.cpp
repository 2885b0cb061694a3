#include "kernel/policy/starter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "kernel/net/address.hpp"
#include "kernel/net/request.hpp"
#include "kernel/policy/draft.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::policy {
namespace {

constexpr auto known_providers = std::to_array<Provider>({
    {"anthropic", "claude", "https://api.anthropic.com", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"},
    {"openai", "codex", "https://api.openai.com", "OPENAI_BASE_URL", "OPENAI_API_KEY"},
    {"google", "gemini", "https://generativelanguage.googleapis.com", "GOOGLE_GEMINI_BASE_URL",
     "GEMINI_API_KEY"},
    {"openrouter", "", "https://openrouter.ai", "", "OPENROUTER_API_KEY"},
});

constexpr std::string_view starter_head =
    R"(# A Tipstaff policy. Read it before you use it: an agent can send data to whatever it allows.
#
#   tipstaff policy check FILE          finds mistakes
#   tipstaff run --policy FILE -- CMD   runs a command under it
#   tipstaff policy learn               suggests rules for what the last run needed

[network]
# For traffic that no rule matches: "ask" a person, "deny" or "allow".
default = "ask"
ask_timeout = "2m"

# Loopback and private addresses stay closed, whatever the rules say, unless they are listed here.
# A mirror inside a company's network needs an entry such as "10.20.0.0/16:443".
)";

constexpr std::string_view starter_sandbox = R"(
[sandbox]
# What the command sees beyond the workspace, the system's folders and the toolchains on PATH.
read = []
write = []

# The variables to pass in. The rest of the environment is dropped.
env = []

# What taints a session, so that rules with clean_only = true ask instead of allowing.
private = ["."]
)";

struct CleanUrl {
  Request request;
  /// False when the path was dropped because it may hold a credential.
  bool whole = true;
};

bool looks_like_a_token(std::string_view segment) {
  constexpr std::size_t shortest_token = 16;
  if (segment.size() < shortest_token) return false;

  const auto has = [segment](auto kind) { return std::ranges::any_of(segment, kind); };
  return has(text::is_digit) || (has(text::is_upper) && has(text::is_lower));
}

std::optional<CleanUrl> without_credentials(std::string url) {
  const std::size_t mark = url.find("://");
  if (mark == std::string::npos) return std::nullopt;

  // People leave "/" and "#" in passwords unescaped, so all before the last "@" has to go, unless
  // that one starts an npm scope in the path.
  const std::size_t start = mark + 3;
  std::size_t last = url.rfind('@');
  if (last != std::string::npos && last > start && url[last - 1] == '/')
    last = url.rfind('@', last - 1);
  if (last != std::string::npos && last >= start) url.erase(start, last + 1 - start);

  auto request = net::parse_url("GET", url);
  if (!request) return std::nullopt;
  request->query.reset();

  const auto segments = nameable_segments(request->path);
  const std::string path = fmt::to_string(fmt::join(segments, ""));
  const bool whole = std::ranges::none_of(segments, looks_like_a_token) &&
                     (request->path == path || request->path == path + "/");
  if (!whole) request->path = "/";
  return CleanUrl{std::move(*request), whole};
}

/// The parts of a starter, as they are gathered.
class Starter {
 public:
  void add(const ChosenProvider& chosen) {
    const Provider& provider = chosen.provider;
    const auto url = take(chosen.url.value_or(std::string{provider.url}), provider.name,
                          chosen.url ? provider.url_variable : "");
    if (!url) return;

    const Request& place = url->request;
    rules_.push_back({.comment = fmt::format("The model provider: {}.", provider.name),
                      .host = place.host,
                      .ports = {place.port}});
    secrets_.emplace_back(provider.key_variable);
    secret_commands_ += toml_comment(
        fmt::format("  tipstaff secret set {} --host {}", provider.key_variable, place.host.text));
  }

  void add(const PackageSource& source) {
    const auto url = take(source.url, source.tool, source.variable);
    if (!url) return;

    const Request& place = url->request;
    downloads_[{place.host, place.port}].insert(source.tool);

    // Every install waits for this call, which would otherwise be a question each time.
    if (source.tool == "npm" && url->whole && audits_.insert(net::url_of(place)).second) {
      const std::string base = fmt::to_string(fmt::join(nameable_segments(place.path), ""));
      rules_.push_back({.comment = "npm's audit, which sends the list of dependencies.",
                        .host = place.host,
                        .ports = {place.port},
                        .methods = {"POST"},
                        .paths = {base + "/-/npm/v1/security"}});
    }
  }

  [[nodiscard]] std::string toml() const {
    return fmt::format("{}allow_private = {}\n{}{}{}{}", starter_head,
                       toml_list({exceptions_.begin(), exceptions_.end()}), rules_toml(),
                       starter_sandbox, secrets_toml(), variables_toml());
  }

 private:
  /// Notes what the sandbox needs in order to use a URL, other than a rule.
  std::optional<CleanUrl> take(const std::string& written, std::string_view user,
                               std::string_view variable) {
    auto url = without_credentials(written);
    if (!url) {
      notes_.insert(fmt::format("A URL for {} could not be read, so it has no rule.", user));
      return url;
    }
    open_if_private(url->request.host, url->request.port);

    if (!variable.empty() && !url->whole) {
      notes_.insert(
          fmt::format("{} is not set in the sandbox: its path may hold a token.", variable));
    } else if (!variable.empty()) {
      std::string value = net::url_of(url->request);
      if (url->request.path == "/") value.pop_back();

      std::vector<std::string>& values = variables_[std::string{variable}];
      if (std::ranges::count(values, value) == 0) values.push_back(std::move(value));
    }
    return url;
  }

  void open_if_private(const Host& host, std::uint16_t port) {
    if (host.text == "localhost") {
      exceptions_.insert({fmt::format("127.0.0.1:{}", port), fmt::format("[::1]:{}", port)});
    } else if (const auto address = net::parse_address(host.text)) {
      if (net::special_purpose(*address)) exceptions_.insert(net::to_string({host, port}));
    }
  }

  [[nodiscard]] std::string rules_toml() const {
    std::string toml = "\n# The first rule that matches decides, so put denials at the top.\n";
    for (const std::string& note : notes_) {
      toml += toml_comment(note);
    }
    if (downloads_.empty()) toml += toml_comment("No package source was found on this machine.");

    for (const auto& [place, tools] : downloads_) {
      toml += to_toml({.comment = fmt::format("Downloads for {}.", fmt::join(tools, " and ")),
                       .host = place.host,
                       .ports = {place.port},
                       .methods = {"GET", "HEAD"}});
    }
    for (const DraftRule& rule : rules_) {
      toml += to_toml(rule);
    }
    return toml;
  }

  [[nodiscard]] std::string secrets_toml() const {
    const std::string head =
        "\n# Variables that get a placeholder, which the gate swaps for the secret.\n";
    if (secrets_.empty()) return head + "secrets = []\n";
    return fmt::format(
        "{}# To use an API key, store it and then uncomment the list:\n{}# secrets = {}\n", head,
        secret_commands_, toml_list(secrets_));
  }

  [[nodiscard]] std::string variables_toml() const {
    if (variables_.empty()) return "";

    std::string toml =
        "\n# A sandbox cannot see this machine's own settings. These carry them in, without any\n"
        "# credentials, and take precedence over a project's settings.\n[sandbox.set]\n";
    for (const auto& [name, values] : variables_) {
      const std::string_view between = name == "GOPROXY" ? "," : " ";
      toml +=
          fmt::format("{} = {}\n", name, toml_string(fmt::to_string(fmt::join(values, between))));
    }
    return toml;
  }

  std::map<net::Endpoint, std::set<std::string>> downloads_;
  std::vector<DraftRule> rules_;
  std::set<std::string> audits_;
  std::set<std::string> exceptions_;
  std::set<std::string> notes_;
  std::map<std::string, std::vector<std::string>> variables_;
  std::vector<std::string> secrets_;
  std::string secret_commands_;
};

}  // namespace

Result<Provider> find_provider(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Provider& provider : known_providers) {
    if (!name.empty() && (name == provider.name || name == provider.agent)) return provider;

    if (!provider.agent.empty()) names.push_back(provider.agent);
    names.push_back(provider.name);
  }
  return failure(fmt::format("{} is not a known agent or model provider; choose from {}",
                             text::quote(name), fmt::join(names, ", ")));
}

std::string starter_policy(std::span<const PackageSource> sources,
                           std::span<const ChosenProvider> providers) {
  Starter starter;
  for (const PackageSource& source : sources) {
    starter.add(source);
  }
  for (const ChosenProvider& provider : providers) {
    starter.add(provider);
  }
  return starter.toml();
}

}  // namespace tipstaff::policy
