// sandbox-runtime's settings. It shows every file and takes some away, where a sandbox here shows
// few and a policy adds some. So a denial is kept by sharing nothing that would reach it.
#include <fmt/format.h>

#include <algorithm>

#include "kernel/import/reading.hpp"
#include "kernel/net/address.hpp"
#include "kernel/net/host.hpp"
#include "kernel/policy/draft.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"
#include "kernel/text/safe_path.hpp"

namespace tipstaff::importing {
namespace {

constexpr std::string_view unknown_setting =
    "this setting is not known, so whatever it restricts is not carried over";
constexpr std::string_view wildcards = "*?[";

/// "HOST", "HOST:PORT" or "[ADDRESS]:PORT".
policy::DraftRule domain_rule(const Item& item, std::string action) {
  policy::DraftRule rule{.comment = item.where, .host = {item.text}, .action = std::move(action)};
  const std::size_t colon = item.text.rfind(':');
  if (colon == std::string::npos || net::parse_host(item.text)) return rule;

  if (const auto port = net::parse_port(std::string_view{item.text}.substr(colon + 1))) {
    rule.host.text.resize(colon);
    rule.ports = {*port};
  }
  return rule;
}

bool is_non_public(const Host& host) {
  const auto address = net::parse_address(host.text);
  return host.text == "localhost" || (address && net::special_purpose(*address));
}

std::string domain_rules(Object& network, std::string_view key, const std::string& action) {
  std::string toml;
  for (const Item& item : network.list(key)) {
    const policy::DraftRule rule = domain_rule(item, action);
    if (const auto objection = objection_to(policy::to_toml(rule))) {
      network.report().add(action == "deny" ? Effect::looser : Effect::stricter, item.where,
                           "it is left out: " + *objection);
      continue;
    }
    if (action == "allow" && is_non_public(rule.host)) {
      network.report().add(Effect::stricter, item.where,
                           "a non-public address must also be in network.allow_private");
    }
    toml += policy::to_toml(rule);
  }
  return toml;
}

std::string network_tables(Object network) {
  std::string toml = "[network]\ndefault = \"deny\"\n";
  toml += domain_rules(network, "deniedDomains", "deny");
  toml += domain_rules(network, "allowedDomains", "allow");
  network.flag("strictAllowlist");

  for (const std::string_view key : {"httpProxyPort", "socksProxyPort", "mitmProxy"}) {
    network.leave_out(key, Effect::looser,
                      "what that proxy refused is not refused here. To keep it, make it the "
                      "[parent] in the daemon's settings");
  }
  for (const std::string_view key : {"allowUnixSockets", "allowAllUnixSockets"}) {
    network.leave_out(key, Effect::stricter,
                      "a socket is reached only if sandbox.read or sandbox.write names it");
  }
  network.leave_out("parentProxy", Effect::note, "give it as [parent] in the daemon's settings");
  network.leave_out("allowLocalBinding", Effect::note,
                    "a sandbox has a loopback of its own; `run --publish` opens a port of it");
  network.leave_out("tlsTerminate", Effect::note,
                    "TLS is inspected with Tipstaff's own CA, unless a rule says inspect = false");
  network.leave_out("deniedDomainReasons", Effect::note, "a denial names its rule instead");
  network.leave_out("allowMachLookup", Effect::note, "it is for macOS");
  network.leave_out("httpProxyDualStack", Effect::note, "it is for macOS");
  network.leave_out_unknown(Effect::looser, unknown_setting);
  return toml;
}

/// A path in the settings. For a pattern, `place` is the folder in which it could match.
struct Named {
  Item item;
  std::string place;
  bool is_pattern = false;
};

std::string place_of(std::string_view written, const Surroundings& around) {
  std::string whole = fmt::format("{}/{}", around.workspace, written);
  if (written.starts_with('/')) whole = written;
  if (written == "~" || written.starts_with("~/"))
    whole = around.home + std::string{written.substr(1)};

  std::string place;
  for (std::string_view rest = whole; !rest.empty();) {
    const std::string_view segment = rest.substr(0, rest.find('/', 1));
    rest.remove_prefix(segment.size());
    if (segment == "/..") {
      place.resize(place.empty() ? 0 : place.rfind('/'));
    } else if (segment != "/" && segment != "/.") {
      place += segment;
    }
  }
  return place.empty() ? "/" : place;
}

Named named_by(Item item, const Surroundings& around) {
  // A folder and all that is in it are the same thing to a mount.
  if (item.text.ends_with("/**")) item.text.resize(std::max<std::size_t>(item.text.size() - 3, 1));

  const std::size_t wildcard = item.text.find_first_of(wildcards);
  const bool is_pattern = wildcard != std::string::npos;
  const std::size_t fixed = is_pattern ? item.text.rfind('/', wildcard) + 1 : item.text.size();
  std::string place = place_of(std::string_view{item.text}.substr(0, fixed), around);
  return {std::move(item), std::move(place), is_pattern};
}

std::vector<Named> paths_in(Object& object, std::string_view key, const Surroundings& around) {
  std::vector<Named> all;
  for (Item& item : object.list(key)) {
    all.push_back(named_by(std::move(item), around));
  }
  return all;
}

bool lies_in(std::string_view path, std::string_view folder) {
  return folder == "/" || text::is_at_or_below(path, folder);
}

bool any_covers(const std::vector<Named>& allowed, std::string_view place) {
  return std::ranges::any_of(
      allowed, [&](const Named& one) { return !one.is_pattern && lies_in(place, one.place); });
}

struct FileSettings {
  std::vector<Named> allow_read;
  std::vector<Named> allow_write;
  std::vector<Named> deny_read;
  std::vector<Named> deny_write;

  /// Whether sharing `place` would show what `denied` hides. Only a wider denial can be lifted.
  [[nodiscard]] bool shows(std::string_view place, const Named& denied) const {
    if (lies_in(denied.place, place)) return true;
    const auto lifts = [&](const Named& one) {
      return !one.is_pattern && lies_in(place, one.place) && lies_in(one.place, denied.place);
    };
    return lies_in(place, denied.place) &&
           (denied.is_pattern || std::ranges::none_of(allow_read, lifts));
  }

  [[nodiscard]] static bool opens(std::string_view place, const Named& denied) {
    return lies_in(denied.place, place) || lies_in(place, denied.place);
  }
};

/// No policy takes away the workspace, the system's folders or the toolchains.
void report_fixed_shares(const FileSettings& files, const Surroundings& around, Report& report) {
  for (const Named& denied : files.deny_read) {
    const auto shows = [&](const std::string& place) { return files.shows(place, denied); };
    const auto shown = std::ranges::find_if(around.shown, shows);
    if (shows(around.workspace)) {
      report.add(Effect::looser, denied.item.where,
                 text::quote(denied.item.text) +
                     " cannot be hidden in the workspace. Move it out, or keep it in the vault");
    } else if (shown != around.shown.end()) {
      report.add(Effect::looser, denied.item.where,
                 fmt::format("{} cannot be hidden, since every sandbox reads {}",
                             text::quote(denied.item.text), *shown));
    }
  }
  for (const Named& denied : files.deny_write) {
    if (!FileSettings::opens(around.workspace, denied)) continue;
    report.add(Effect::looser, denied.item.where,
               text::quote(denied.item.text) + " cannot be made read-only in the workspace");
  }

  if (!any_covers(files.allow_write, around.workspace)) {
    report.add(Effect::looser, "filesystem.allowWrite",
               "the workspace is always writable, and this does not list it");
  }
}

std::optional<std::string> reason_not_to_share(const Named& path, const FileSettings& files,
                                               const Surroundings& around) {
  if (path.is_pattern) return "a policy's paths have no wildcards";
  if (lies_in(around.home, path.place)) return "a sandbox never gets the whole home folder";
  if (path.place == "/tmp" || path.place == "/var/tmp") return "a sandbox has a private one";

  for (const Named& denied : files.deny_read) {
    if (files.shows(path.place, denied)) return "it would show " + text::quote(denied.item.text);
  }
  return objection_to("sandbox.read = " + policy::toml_list({path.item.text}));
}

std::string shared_paths(const FileSettings& files, const Surroundings& around, Report& report) {
  const auto may_share = [&](const Named& path) {
    if (lies_in(path.place, around.workspace)) return false;
    const auto reason = reason_not_to_share(path, files, around);
    if (!reason) return true;

    report.add(Effect::stricter, path.item.where,
               fmt::format("{} is left out: {}", text::quote(path.item.text), *reason));
    return false;
  };

  std::vector<std::string> read;
  std::vector<std::string> write;
  for (const Named& path : files.allow_read) {
    if (may_share(path)) read.push_back(path.item.text);
  }
  for (const Named& path : files.allow_write) {
    if (!may_share(path)) continue;

    const auto opened = std::ranges::find_if(files.deny_write, [&](const Named& denied) {
      return FileSettings::opens(path.place, denied);
    });
    (opened == files.deny_write.end() ? write : read).push_back(path.item.text);
    if (opened == files.deny_write.end()) continue;
    report.add(Effect::stricter, path.item.where,
               fmt::format("{} is read-only, so that {} is", text::quote(path.item.text),
                           text::quote(opened->item.text)));
  }
  return fmt::format("read = {}\nwrite = {}\n", policy::toml_list(read), policy::toml_list(write));
}

/// A variable that is denied needs nothing, since a sandbox gets only those that its policy lists.
std::vector<std::string> masked_variables(Object& credentials) {
  std::vector<std::string> secrets;
  for (Object& variable : credentials.objects("envVars")) {
    const std::string name = variable.text("name").value_or("");
    if (variable.text("mode") != "mask") continue;

    std::string hosts;
    for (const Item& host : variable.list("injectHosts")) {
      hosts += " --host " + text::quote(host.text);
    }
    secrets.push_back(name);
    credentials.report().add(Effect::note, variable.where(),
                             fmt::format("give its value with `tipstaff secret set {}{}`", name,
                                         hosts.empty() ? " --host HOST" : hosts));
  }
  return secrets;
}

std::string sandbox_table(Object filesystem, Object credentials, const Surroundings& around) {
  Report& report = filesystem.report();
  FileSettings files{.allow_read = paths_in(filesystem, "allowRead", around),
                     .allow_write = paths_in(filesystem, "allowWrite", around),
                     .deny_read = paths_in(filesystem, "denyRead", around),
                     .deny_write = paths_in(filesystem, "denyWrite", around)};
  for (Object& file : credentials.objects("files")) {
    files.deny_read.push_back(named_by({file.where(), file.text("path").value_or("")}, around));
  }

  filesystem.leave_out("disabled", Effect::stricter, "files are always confined");
  filesystem.leave_out("allowGitConfig", Effect::stricter, "git's configuration is read-only");
  filesystem.leave_out_unknown(Effect::looser, unknown_setting);
  report.add(Effect::stricter, "filesystem",
             "only the workspace, the system's folders, the toolchains and sandbox.read can be "
             "read, and only the variables in sandbox.env are passed in");
  report.add(Effect::note, "filesystem",
             "of the files that sandbox-runtime always keeps read-only, git's are so here, but not "
             "shell start-up files, .mcp.json, .vscode, .idea or .claude in a writable folder");
  report_fixed_shares(files, around, report);

  std::string toml = "\n[sandbox]\n" + shared_paths(files, around, report);
  if (const auto secrets = masked_variables(credentials); !secrets.empty()) {
    toml += fmt::format("secrets = {}\n", policy::toml_list(secrets));
  }
  credentials.leave_out("allowPlaintextInject", Effect::stricter, "a secret goes only over TLS");
  credentials.leave_out("awsPairs", Effect::stricter, "requests are not signed again");
  credentials.leave_out("sigv4", Effect::stricter, "requests are not signed again");
  credentials.leave_out_unknown(Effect::looser, unknown_setting);
  return toml;
}

}  // namespace

std::string from_sandbox_runtime(Object& top, const Surroundings& surroundings) {
  std::string toml = network_tables(top.object("network"));
  Object filesystem = top.object("filesystem");
  toml += sandbox_table(std::move(filesystem), top.object("credentials"), surroundings);

  for (const std::string_view key : {"enableWeakerNestedSandbox", "enableWeakerNetworkIsolation"}) {
    top.leave_out(key, Effect::stricter, "a policy cannot weaken the sandbox");
  }
  for (const std::string_view key :
       {"ignoreViolations", "allowAppleEvents", "ripgrep", "mandatoryDenySearchDepth", "allowPty",
        "seccomp", "bwrapPath", "socatPath", "windows", "git"}) {
    top.leave_out(key, Effect::note, "it is about sandbox-runtime itself, and is left out");
  }
  top.leave_out_unknown(Effect::looser, unknown_setting);
  return toml;
}

}  // namespace tipstaff::importing
