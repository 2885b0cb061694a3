#include "kernel/skill/manifest.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "kernel/net/request.hpp"
#include "kernel/secret/binding.hpp"
#include "kernel/skill/front_matter.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::skill {
namespace {

using Node = YAML::Node;

/// Aliases let a short text repeat itself, so what is read is counted, and not the text.
constexpr std::size_t most_entries = 1000;
constexpr std::size_t longest_value = 4096;
constexpr std::size_t longest_skill_name = 100;
constexpr std::size_t longest_description = 1100;

template <class Value>
void add_once(std::vector<Value>& values, Value value) {
  if (std::ranges::count(values, value) == 0) values.push_back(std::move(value));
}

bool is_given(const Node& node) {
  return !node.IsNull();
}

std::string on_one_line(std::string words, std::size_t limit) {
  static const RE2 space{R"(\s+)", RE2::Latin1};
  RE2::GlobalReplace(&words, space, " ");
  if (words.ends_with(' ')) words.pop_back();
  return text::printable(words, limit);
}

/// `mcpServers`, `mcp_servers` and `mcp-servers` are one key.
std::string key_of(const Node& node) {
  std::string key = text::lower_case(node.Scalar().substr(0, longest_skill_name));
  std::erase_if(key, [](char c) { return c == '_' || c == '-'; });
  return key;
}

class Reader {
 public:
  Manifest read(const Node& root) && {
    for (const auto& entry : root) {
      const std::string& key = entry.first.Scalar();
      if (text::printable(key) == key) continue;
      fail(entry.first, text::quote(key) + " has an invisible character in it");
    }
    manifest_.name = on_one_line(text_of(member(root, "name")), longest_skill_name);
    manifest_.description = on_one_line(text_of(member(root, "description")), longest_description);
    if (const Node tools = member(root, "allowedtools"); is_given(tools)) {
      manifest_.allowed_tools = text_of(tools);
    }

    read_needs(root);
    const Node metadata = unpacked(member(root, "metadata"));
    for (const std::string_view harness : {"openclaw", "clawdbot", "clawdis"}) {
      read_needs(member(metadata, harness));
    }
    bind_credentials();
    return std::move(manifest_);
  }

 private:
  static Remark remark(const Node& at, std::string message) {
    return {static_cast<std::uint32_t>(std::max(at.Mark().line, 0) + 1), std::move(message)};
  }

  void fail(const Node& at, std::string message) {
    manifest_.errors.push_back(remark(at, std::move(message)));
  }

  /// Null when there is none. Readers disagree on which of two counts, so two are an error.
  Node member(const Node& map, std::string_view key) {
    std::optional<Node> found;
    if (!map.IsMap()) return {};
    for (const auto& entry : map) {
      if (key_of(entry.first) != key) continue;
      if (found) fail(entry.first, text::quote(entry.first.Scalar()) + " is given twice");
      found.emplace(entry.second);
    }
    return found.value_or(Node{});
  }

  /// Some harnesses allow only text under `metadata`, so authors put JSON in a string.
  Node unpacked(const Node& metadata) {
    if (!metadata.IsScalar() || !metadata.Scalar().starts_with('{')) return metadata;
    try {
      return YAML::Load(std::string(metadata.Mark().line, '\n') + metadata.Scalar());
    } catch (const YAML::Exception& error) {
      fail(metadata, "metadata is not valid JSON: " + error.msg);
      return {};
    }
  }

  /// One that stands alone is a list of one.
  std::vector<Node> entries(const Node& node) {
    if (!is_given(node) || entries_ > most_entries) return {};
    entries_ += node.IsSequence() ? node.size() : 1;
    if (entries_ > most_entries) {
      fail(node, fmt::format("the front matter has over {} entries", most_entries));
      return {};
    }
    if (!node.IsSequence()) return {node};
    return {node.begin(), node.end()};
  }

  std::string text_of(const Node& node) {
    std::vector<std::string> parts;
    for (const Node& part : entries(node)) {
      parts.push_back(part.Scalar().substr(0, longest_value));
    }
    return fmt::format("{}", fmt::join(parts, " "));
  }

  /// Empty, with an error, unless it is short text.
  std::optional<std::string> word(const Node& node, const Node& within, std::string_view what) {
    if (node.IsScalar() && !node.Scalar().empty() && node.Scalar().size() <= longest_value) {
      return node.Scalar();
    }
    fail(is_given(node) ? node : within,
         fmt::format("{} must be given, as text of at most {} bytes", what, longest_value));
    return std::nullopt;
  }

  void read_needs(const Node& map) {
    const Node required = member(map, "requires");
    for (const Node& source : {map, required}) {
      for (const Node& domain : entries(member(source, "domains"))) {
        read_domain(domain);
      }
    }
    for (const Node& credential : entries(member(map, "credentials"))) {
      read_credential(credential.IsMap() ? member(credential, "envname") : credential, credential);
    }
    for (const Node& variable : entries(member(required, "env"))) {
      read_variable(variable);
    }
    for (const Node& server : entries(member(map, "mcpservers"))) {
      read_server(server);
    }
    read_binaries(member(required, "bins"), manifest_.binaries);
    read_binaries(member(required, "anybins"), manifest_.any_binaries);
    for (const Node& step : entries(member(map, "install"))) {
      read_install_step(step);
    }
  }

  void read_domain(const Node& node) {
    const auto written = word(node, node, "a domain");
    if (!written) return;
    const Result<BoundHost> domain = secret::parse_bound_host(*written);
    if (!domain) return fail(node, "domain " + domain.error());
    add_once(manifest_.needs.domains, *domain);
  }

  /// An older skill lists its settings among its secrets, and a placeholder is no use for those.
  void read_variable(const Node& node) {
    static const RE2 setting{".*_(DIR|PATH|HOME|FILE|HOST|PORT|REGION|MODEL)"};
    if (!RE2::FullMatch(node.Scalar(), setting)) {
      read_credential(node.IsMap() ? member(node, "name") : node, node);
      return;
    }
    manifest_.notes.push_back(remark(
        node, text::quote(node.Scalar()) +
                  " is taken for a setting, not a secret. Pass it with sandbox.env in the policy"));
  }

  std::optional<SecretName> read_credential(const Node& node, const Node& within) {
    // Its placeholder would take the place of one of the sandbox's own variables.
    static const RE2 reserved{
        "(?i)PATH|HOME|SHELL|USER|ENV|BASH_ENV|IFS|TMPDIR|NODE_OPTIONS|PYTHONPATH|"
        "(LD|SSL_CERT|TIPSTAFF)_.*|(HTTPS?|ALL|NO)_PROXY|.*_CA_(BUNDLE|CERTS)"};
    const auto written = word(node, within, "a credential's envName");
    if (!written) return std::nullopt;

    const Result<SecretName> name = secret::parse_name(*written);
    if (!name || RE2::FullMatch(*written, reserved)) {
      fail(node, name ? *written + " is the sandbox's own variable, and cannot name a credential"
                      : name.error());
      return std::nullopt;
    }
    add_once(manifest_.needs.credentials, SkillCredential{.name = *name});
    return *name;
  }

  void read_server(const Node& node) {
    static const RE2 server_name{R"([A-Za-z0-9][\w.-]{0,63})"};
    const auto name = word(member(node, "name"), node, "a server's name");
    const auto url = word(member(node, "url"), node, "a server's url");
    if (!name || !url) return;
    if (!RE2::FullMatch(*name, server_name)) {
      return fail(node, text::quote(*name) + " cannot name a server: use letters, digits and _.-");
    }
    const Result<Request> address = net::parse_url("POST", *url);
    if (!address) return fail(node, fmt::format("the url of {}: {}", *name, address.error()));

    SkillServer server{.name = *name, .url = net::url_of(*address), .transport = "http"};
    const std::string transport = key_of(member(node, "transport"));
    if (transport == "sse" || (transport.empty() && address->path.ends_with("/sse"))) {
      server.transport = "sse";
    } else if (!transport.empty() && transport != "http" && transport != "streamablehttp") {
      return fail(node, fmt::format("the transport of {} must be http or sse", *name));
    }
    if (std::ranges::count(manifest_.needs.servers, *name, &SkillServer::name) > 0) {
      return fail(node, fmt::format("two servers are named {}", *name));
    }

    const BoundHost host{.host = address->host, .port = address->port};
    if (const Node credential = member(node, "credential"); is_given(credential)) {
      server.credential =
          read_credential(credential.IsMap() ? member(credential, "envname") : credential, node);
      if (server.credential) add_once(server_hosts_[*server.credential], host);
    }
    server_domains_.push_back(host);
    manifest_.needs.servers.push_back(std::move(server));
  }

  void read_binaries(const Node& list, std::vector<std::string>& binaries) {
    static const RE2 binary{R"(\w[\w.-]{0,99})"};
    for (const Node& node : entries(list)) {
      if (RE2::FullMatch(node.Scalar(), binary)) {
        add_once(binaries, node.Scalar());
      } else {
        fail(node, text::quote(node.Scalar()) +
                       " is not a binary's name: use letters, digits and _.- with no path, and "
                       "start with neither . nor -");
      }
    }
  }

  bool is_for_linux(const Node& step) {
    if (is_given(member(step, "cask"))) return false;
    const std::vector<Node> systems = entries(member(step, "os"));
    return systems.empty() ||
           std::ranges::any_of(systems, [](const Node& os) { return key_of(os) == "linux"; });
  }

  std::optional<std::string> package_command(const Node& step) {
    static const std::map<std::string, std::string_view> managers{
        {"brew", "brew install"},  {"cargo", "cargo install"},
        {"go", "go install"},      {"node", "npm install -g"},
        {"npm", "npm install -g"}, {"pip", "python3 -m venv ~/.local && ~/.local/bin/pip install"},
        {"pipx", "pipx install"},  {"uv", "uv tool install"}};
    static const RE2 package_name{R"([\w@][\w@/.:=+~^,\[\]-]*)"};

    const std::string kind = key_of(member(step, "kind"));
    if (kind.empty()) {
      fail(step, "an install step needs `run`, or `kind` and a package");
      return std::nullopt;
    }
    const auto manager = managers.find(kind);
    if (manager == managers.end()) {
      manifest_.notes.push_back(remark(
          step, fmt::format("an install step of the kind {} is not run", text::quote(kind))));
      return std::nullopt;
    }

    const std::vector<Node> names{member(step, "package"), member(step, "formula"),
                                  member(step, "module")};
    const auto given = std::ranges::find_if(names, is_given);
    const auto package = word(given == names.end() ? Node{} : *given, step, "a step's package");
    if (!package) return std::nullopt;
    if (!RE2::FullMatch(*package, package_name)) {
      fail(*given, text::quote(*package) + " is not a package's name");
      return std::nullopt;
    }
    return fmt::format("{} '{}'", manager->second, *package);
  }

  void read_install_step(const Node& node) {
    InstallStep step;
    read_binaries(member(node, "bin"), step.binaries);
    read_binaries(member(node, "bins"), step.binaries);
    if (!is_for_linux(node)) return;

    const Node run = node.IsScalar() ? node : member(node, "run");
    const auto command = is_given(run) ? word(run, node, "a step's run") : package_command(node);
    if (!command) return;
    step.command = *command;
    add_once(manifest_.needs.install, std::move(step));
  }

  /// A server's credential is for that server. Any other is for the skill's domains.
  void bind_credentials() {
    SkillNeeds& needs = manifest_.needs;
    for (SkillCredential& credential : needs.credentials) {
      const auto served = server_hosts_.find(credential.name);
      credential.hosts = served == server_hosts_.end() ? needs.domains : served->second;
    }
    for (const BoundHost& host : server_domains_) {
      if (std::ranges::count(needs.domains, BoundHost{host.host}) == 0) {
        add_once(needs.domains, host);
      }
    }
  }

  Manifest manifest_;
  std::size_t entries_ = 0;
  std::vector<BoundHost> server_domains_;
  std::map<SecretName, std::vector<BoundHost>> server_hosts_;
};

}  // namespace

Manifest read_manifest(std::string_view skill_md) {
  const auto root = parse_front_matter(skill_md);
  if (!root) return {.errors = {root.error()}};
  return Reader{}.read(*root);
}

}  // namespace tipstaff::skill
