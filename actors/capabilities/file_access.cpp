// Which host folders a session reaches, and a person's say over the files that count as private.
#include <fmt/core.h>

#include <algorithm>

#include "actors/capabilities/files.hpp"
#include "actors/capabilities/hosting.hpp"
#include "actors/capabilities/person.hpp"
#include "actors/capabilities/private_files.hpp"
#include "actors/capabilities/sandbox.hpp"
#include "actors/capabilities/session.hpp"
#include "kernel/gate/private_files.hpp"
#include "kernel/policy/hosting.hpp"
#include "kernel/text/printable.hpp"
#include "kernel/text/safe_path.hpp"

namespace tipstaff::capabilities {
namespace {

constexpr std::string_view workspace_mount_name = "workspace";

/// The workspace of the command that a person started, if the session is that one's or below it. An
/// agent names the workspace of its own launch, so that says nothing of what it may read.
Answer<std::optional<std::string>> workspace_from_person(const World& world, const AgentName& agent,
                                                         const gate::Session* session) {
  for (; session != nullptr;
       session = bound_session(world, agent, session->parent.value_or(SessionId{})).session) {
    const auto exec = world.execs.find(exec_stream(agent, session->exec.value_or(AttemptId{})));
    if (exec == world.execs.end()) continue;

    const Command& command = exec->second.command;
    if (command.placement) {
      return refused(RefusalCode::forbidden, "a command that the daemon runs has only its mounts");
    }
    if (session->by == Principal::person && command.workspace.starts_with('/')) {
      return command.workspace;
    }
  }
  return std::nullopt;
}

Answer<actors::SharedFolder> mounted_folder(const Services& services, const policy::Policy& policy,
                                            const std::string& name) {
  const auto mounts = policy::mounts_for(policy, {name}, SandboxPhase::run);
  if (!mounts) return refused(RefusalCode::unknown, mounts.error());

  const policy::MountRule& mount = *std::ranges::find(*mounts, name, &policy::MountRule::name);
  const auto host = services.hosting->sandboxes.host_path(policy, mount.path);
  if (!host) return refused(RefusalCode::invalid, host.error());
  return actors::SharedFolder{*host, policy::place_of(mount), mount.write, mount.is_private};
}

/// Who chose a folder: the policy, a person for one run, or the daemon for one sandbox.
enum class ChosenBy : std::uint8_t { policy, person, daemon };

Answer<std::shared_ptr<Files>> open_files(const Bearer& bearer, const AgentName& agent,
                                          const SessionId& session,
                                          const actors::SharedFolder& folder, ChosenBy chosen,
                                          const std::string& workspace) {
  Services& services = bearer.services();
  const auto policy = bound_session(bearer.world(), agent, session).policy;
  if (!policy) return refused(RefusalCode::unknown, "the session has closed");

  const auto real = [&](const std::string& path) {
    return services.files->real_path(path).value_or(path);
  };
  const std::string base = real(workspace);
  const bool is_workspace = chosen == ChosenBy::person || folder.at == policy::workspace_inside;
  const bool watched =
      is_workspace && real(folder.host) == base && gate::narrow_private_paths(*policy, base);

  Answer<actors::FileRoot> root =
      actors::FileRoot{.folder = chosen == ChosenBy::daemon ? real(folder.host) : folder.host,
                       .writable = folder.write,
                       .is_private = folder.is_private && !watched,
                       .seen_at = folder.at};
  if (chosen != ChosenBy::daemon) root = services.files->admit(*policy, *root, base);
  if (!root) return refused(root.error());
  if (chosen == ChosenBy::person && root->folder != folder.host) {
    return refused(RefusalCode::forbidden, text::quote(folder.host) + " has been moved");
  }
  return share<Files>(services, bearer, agent, session, *root, base);
}

std::vector<files::PrivateFile> private_files_of(const World& world) {
  std::vector<files::PrivateFile> all;
  for (const auto& [stream, gate] : world.gates) {
    for (const auto& [path, mark] : gate.marks) {
      all.push_back({stream.agent, path, mark.since, mark.session});
    }
    for (const auto& [folder, stain] : gate.stains) {
      all.push_back({.agent = stream.agent, .path = folder, .since = stain.since, .unswept = true});
    }
  }
  return all;
}

}  // namespace

void Session::files(const std::string& mount, const Then<std::shared_ptr<Files>>& then) {
  if (const auto allowed = bearer_.check(); !allowed) return then(refused(allowed.error()));

  const auto [session, policy] = bound_session(bearer_.world(), agent_, id_);
  if (!policy) return then(refused(RefusalCode::unknown, "the session has closed"));
  const auto given = workspace_from_person(bearer_.world(), agent_, session);
  if (!given) return then(refused(given.error()));

  const Services& services = bearer_.services();
  auto workspace = mounted_folder(services, *policy, std::string{workspace_mount_name});
  if (*given) {
    const bool is_private = !policy->sandbox.private_paths.empty();
    workspace = actors::SharedFolder{.host = **given, .write = true, .is_private = is_private};
  }
  const auto folder = mount.empty() ? workspace : mounted_folder(services, *policy, mount);
  then(folder.and_then([&](const actors::SharedFolder& found) {
    const ChosenBy chosen = *given && mount.empty() ? ChosenBy::person : ChosenBy::policy;
    return open_files(bearer_, agent_, id_, found, chosen,
                      workspace ? workspace->host : found.host);
  }));
}

void Sandbox::files(const std::string& place, const Then<std::shared_ptr<Files>>& then) {
  const auto all = folders();
  if (!all) return then(refused(all.error()));
  if (!session()) return then(refused(RefusalCode::invalid, "this sandbox is no session's"));

  const auto folder =
      place.empty() ? all->begin() : std::ranges::find(*all, place, &actors::SharedFolder::at);
  if (folder == all->end()) {
    return then(refused(RefusalCode::unknown, "nothing is mounted at " + text::quote(place)));
  }
  const bool own = folder->host == premises_->workspace() || folder->host == premises_->scratch();
  then(open_files(bearer_, agent(), *session(), *folder, own ? ChosenBy::daemon : ChosenBy::policy,
                  all->front().host));
}

SharedFolders Sandbox::lasting_folders(const actors::JobOrder& order) const {
  const Services& services = bearer_.services();
  SharedFolders shared;
  const auto add = [&](const std::string& host, bool write) {
    const auto real = services.files->real_path(host);
    if (real) (write ? shared.writable : shared.readable).push_back(*real);
  };
  if (order.folders.empty()) return shared;

  const std::string& workspace = order.folders.front().host;
  shared.workspace = services.files->real_path(workspace).value_or(workspace);
  for (const actors::SharedFolder& folder : order.folders) {
    const bool own = folder.host == premises_->workspace() || folder.host == premises_->scratch();
    if (!own) add(folder.host, folder.write);
  }
  if (order.command.placement->phase == SandboxPhase::provision) return shared;

  const policy::SandboxRules& rules = order.policy->sandbox;
  for (const auto* paths : {&rules.read, &rules.write}) {
    for (const std::string& path : *paths) {
      const bool relative = !path.starts_with('/') && !path.starts_with('~');
      const auto host = relative ? workspace + "/" + path
                                 : services.hosting->sandboxes.host_path(*order.policy, path);
      if (host) add(*host, paths == &rules.write);
    }
  }
  return shared;
}

void Person::private_files(Then<std::vector<files::PrivateFile>> then) {
  bearer_.show(std::move(then), private_files_of);
}

void Person::clear_private_files(const std::string& path, Then<std::uint64_t> then) {
  if (!path.starts_with('/')) return then(refused(RefusalCode::invalid, "give an absolute path"));

  std::uint64_t cleared = 0;
  std::set<AgentName> agents;
  for (const files::PrivateFile& file : private_files_of(bearer_.world())) {
    if (text::is_at_or_below(file.path, path)) {
      ++cleared;
      agents.insert(file.agent);
    } else if (text::is_at_or_below(path, file.path)) {
      return then(refused(RefusalCode::conflict,
                          fmt::format("it is private as a part of {}, which can be cleared whole",
                                      text::printable(file.path))));
    }
  }
  if (agents.empty()) return bearer_.show(std::move(then), [&](const World&) { return cleared; });

  std::vector<Message> inputs;
  inputs.reserve(agents.size());
  for (const AgentName& agent : agents) {
    inputs.push_back({gate_stream(agent), gate::Input{gate::ClearMarks{path}}});
  }
  bearer_.submit(std::move(inputs),
                 on_reply(std::move(then), [cleared](const Reply&) { return cleared; }));
}

}  // namespace tipstaff::capabilities
