#include "actors/capabilities/sandbox.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "actors/capabilities/host_paths.hpp"
#include "actors/capabilities/hosting.hpp"
#include "actors/capabilities/process.hpp"
#include "kernel/action/canonical_json.hpp"
#include "kernel/policy/hosting.hpp"
#include "kernel/text/explain.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::capabilities {
namespace {

constexpr std::size_t longest_sandbox_name = 128;

Answer<std::shared_ptr<const policy::Policy>> policy_under(const Bearer& bearer,
                                                           const LaunchTerms& terms) {
  if (const auto allowed = bearer.check(); !allowed) return refused(allowed.error());

  static const gate::Gate unused;
  const gate::Gate* found = find_gate(bearer.world(), terms.agent);
  const gate::Gate& gate = found == nullptr ? unused : *found;
  const gate::Session* parent = terms.parent ? gate::find_session(gate, *terms.parent) : nullptr;
  if (terms.parent && parent == nullptr) {
    return refused(RefusalCode::unknown, "the session has closed");
  }
  if (terms.compiled) return terms.compiled;

  const auto chosen = terms.policy || parent == nullptr ? terms.policy : parent->policy;
  if (auto policy = gate::policy_of(gate, {.policy = chosen})) return policy;
  return refused(RefusalCode::invalid, "the session's policy is not recorded, or not valid");
}

Answer<void> check_exec_request(const api::ExecRequest& request) {
  const auto has_nul = [](const std::string& text) { return text.find('\0') != std::string::npos; };
  if (std::ranges::any_of(request.arguments, has_nul) ||
      std::ranges::any_of(request.environment, has_nul) || has_nul(request.folder)) {
    return refused(RefusalCode::invalid, "a command cannot have a NUL byte in it");
  }
  for (const std::string& variable : request.environment) {
    const std::size_t equals = variable.find('=');
    if (equals != 0 && equals != std::string::npos) continue;
    return refused(RefusalCode::invalid,
                   fmt::format("a variable is NAME=VALUE, not {}", text::quote(variable)));
  }
  if (!request.identity) return {};

  std::set<std::string_view> names;
  for (const api::IdentityDocument& document : request.identity->documents) {
    if (names.insert(document.name).second) continue;
    return refused(RefusalCode::invalid,
                   fmt::format("two identity documents are named {}", text::quote(document.name)));
  }
  return {};
}

std::string folder_inside(std::string folder) {
  while (folder.size() > 1 && folder.back() == '/') {
    folder.pop_back();
  }
  if (folder.empty() || folder == ".") return std::string{policy::workspace_inside};
  return folder.starts_with('/') ? folder : fmt::format("{}/{}", policy::workspace_inside, folder);
}

std::string identity_line(const api::Introduction& introduction, const actors::JobOrder& order) {
  std::vector<std::string> documents;
  documents.reserve(introduction.documents.size());
  for (const auto& [name, text] : introduction.documents) {
    documents.push_back(json_string(name) + ":" + json_string(text));
  }
  const api::Launched& facts = order.facts;
  return fmt::format(R"({{"agent":{},"session":"{}","exec":"{}","phase":"{}","identity":{{{}}}}})"
                     "\n",
                     json_string(facts.agent.text), facts.session.text, facts.exec.text,
                     name_of(order.command.placement.value().phase), fmt::join(documents, ","));
}

Answer<std::shared_ptr<Sandbox>> make_sandbox(const Bearer& bearer, SandboxTerms terms,
                                              api::SandboxOptions options,
                                              const policy::Policy& policy) {
  Hosting& hosting = *bearer.services().hosting;
  if (const auto mounts = policy::mounts_for(policy, options.mounts, SandboxPhase::run); !mounts) {
    return refused(RefusalCode::forbidden, mounts.error());
  }
  if (const std::size_t open = hosting.open[terms.launch.agent];
      terms.launch.by == Principal::agent && open >= policy.hosting->max_sandboxes) {
    return refused(RefusalCode::over_limit,
                   fmt::format("the agent has {} sandboxes open (exec.max_sandboxes)", open));
  }

  auto premises = hosting.sandboxes.open(options.provider, options.image);
  if (!premises) return refused(RefusalCode::invalid, premises.error());
  return share<Sandbox>(bearer.services(), bearer, std::move(terms), std::move(options),
                        std::move(*premises));
}

}  // namespace

void open_sandbox(const Bearer& bearer, SandboxTerms terms, api::SandboxOptions options,
                  const Then<std::shared_ptr<Sandbox>>& then) {
  const auto policy = policy_under(bearer, terms.launch);
  if (!policy) return then(refused(policy.error()));
  if (options.name.empty()) {
    return then(make_sandbox(bearer, std::move(terms), std::move(options), **policy));
  }

  if (options.name.size() > longest_sandbox_name || !terms.launch.parent) {
    return then(refused(RefusalCode::invalid,
                        fmt::format("a sandbox's name needs a session, and has {} bytes at most",
                                    longest_sandbox_name)));
  }
  auto& named = bearer.services().hosting->named;
  const std::pair key{*terms.launch.parent, options.name};
  if (const auto found = named.find(key); found != named.end()) {
    const bool agrees =
        options == found->second->options() || options == api::SandboxOptions{.name = options.name};
    if (agrees) return then(found->second);
    return then(refused(RefusalCode::conflict,
                        fmt::format("the sandbox {} is open with another image or other mounts",
                                    text::quote(options.name))));
  }

  const auto made = make_sandbox(bearer, std::move(terms), std::move(options), **policy);
  if (made) named.emplace(key, *made);
  then(made);
}

Sandbox::Sandbox(const Bearer& bearer, SandboxTerms terms, api::SandboxOptions options,
                 std::unique_ptr<actors::Premises> premises)
    : bearer_{bearer},
      terms_{std::move(terms)},
      options_{std::move(options)},
      premises_{std::move(premises)} {
  terms_.launch.hosted = true;
  terms_.launch.sandbox = actors::fresh_id();
  ++bearer_.services().hosting->open[agent()];
  if (!session()) return;

  session_watch_ = bearer_.runtime().watch(session()->text, [this](const Reply& notice) {
    const auto* refusal = std::get_if<Refusal>(&notice);
    if (refusal != nullptr && refusal->code == RefusalCode::unknown) shut(refusal->message);
  });
}

Sandbox::~Sandbox() {
  if (premises_) --bearer_.services().hosting->open[agent()];
  record_closing();
}

void Sandbox::exec(api::ExecRequest request, Then<BegunProcess> then) {
  const auto launch = launch_for(request);
  if (!launch) return then(refused(launch.error()));

  auto judged = [self = shared_from_this(), request = std::move(request), launch = *launch,
                 then = std::move(then)](Answer<Launched> launched) {
    if (!launched) return then(refused(launched.error()));

    // It can run nothing, so a mistyped image must not keep its name taken.
    if (launched->facts.verdict.reason == Reason::not_offered && !self->used_) {
      self->shut("the policy does not offer its sandbox");
    }
    then(self->take_up(request, launch, std::move(*launched)));
  };
  launch_exec(bearer_, terms_.launch, *launch, std::move(judged));
}

void Sandbox::close(const Then<void>& then) {
  shut("its sandbox was closed");
  then({});
}

Answer<std::vector<actors::SharedFolder>> Sandbox::folders() const {
  return policy().and_then([&](const auto& policy) { return folders_in(*policy, phase_); });
}

Answer<std::shared_ptr<const policy::Policy>> Sandbox::policy() const {
  return policy_under(bearer_, terms_.launch);
}

Answer<std::vector<actors::SharedFolder>> Sandbox::folders_in(const policy::Policy& policy,
                                                              SandboxPhase phase) const {
  if (!premises_) return refused(RefusalCode::unknown, "the sandbox has been closed");
  const auto mounts = policy::mounts_for(policy, options_.mounts, phase);
  if (!mounts) return refused(RefusalCode::forbidden, mounts.error());

  std::vector<actors::SharedFolder> folders{
      {.host = premises_->workspace(), .at = std::string{policy::workspace_inside}, .write = true},
      {.host = premises_->scratch(), .at = std::string{policy::scratch_inside}, .write = true}};
  const auto add = [&folders](actors::SharedFolder folder) {
    const auto same = std::ranges::find(folders, folder.at, &actors::SharedFolder::at);
    (same == folders.end() ? folders.emplace_back() : *same) = std::move(folder);
  };

  for (const policy::MountRule& mount : *mounts) {
    const auto host = bearer_.services().hosting->sandboxes.host_path(policy, mount.path);
    if (!host) return refused(RefusalCode::invalid, host.error());
    add({*host, policy::place_of(mount), mount.write, mount.is_private});
  }
  std::ranges::for_each(terms_.folders, add);
  return folders;
}

// The gate sees a command end with its session, and its processes die a moment after that.
Answer<void> Sandbox::is_clear_for(SandboxPhase phase) {
  std::erase_if(processes_, [](const std::weak_ptr<Process>& weak) {
    const auto process = weak.lock();
    return !process || process->over();
  });
  if (phase == phase_ || processes_.empty()) return {};
  return refused(gate::unfinished_phase(phase_));
}

Answer<api::Launch> Sandbox::launch_for(const api::ExecRequest& request) {
  const auto rules = policy();
  const auto folders =
      rules.and_then([&](auto& found) { return folders_in(*found, request.phase); });
  if (!folders) return refused(folders.error());
  const auto valid =
      check_exec_request(request).and_then([&] { return is_clear_for(request.phase); });
  if (!valid) return refused(valid.error());

  // A subprocess has no mounts, so only the host's paths lead anywhere.
  const auto translated = [&](std::vector<std::string> texts) {
    if (options_.provider == "subprocess") return texts;
    for (std::string& text : texts) {
      text = translate_host_paths(text, *folders);
    }
    return texts;
  };
  Placement placement{.phase = request.phase,
                      .mounts = options_.mounts,
                      .folder = folder_inside(translate_host_paths(request.folder, *folders)),
                      .environment = translated(request.environment)};

  // With the host's path of a private workspace, the gate can wait for the first read.
  const actors::SharedFolder& workspace = folders->front();
  std::string watched =
      workspace.is_private ? bearer_.services().files->real_path(workspace.host).value_or("") : "";

  const bool unset = request.timeout == Duration{};
  return api::Launch{.command = {.arguments = translated(request.arguments),
                                 .workspace = std::move(watched),
                                 .sandbox = options_.provider,
                                 .image = options_.image,
                                 .placement = std::move(placement)},
                     .timeout = unset ? (*rules)->hosting->max_timeout : request.timeout};
}

Answer<BegunProcess> Sandbox::take_up(const api::ExecRequest& request, const api::Launch& launch,
                                      Launched launched) {
  const Verdict& verdict = launched.facts.verdict;
  BegunProcess begun{.facts = {.exec = launched.facts.exec,
                               .verdict = verdict,
                               .explanation = text::report(launch.command, verdict)}};
  if (!launched.exec) return begun;
  used_ = true;
  phase_ = request.phase;

  const auto folders = folders_in(*launched.policy, request.phase);
  actors::JobOrder order{.facts = std::move(launched.facts),
                         .policy = launched.policy,
                         .command = launch.command,
                         .timeout = launch.timeout,
                         .folders = folders.value_or(std::vector<actors::SharedFolder>{}),
                         .home = terms_.home};
  std::string preface = request.identity ? identity_line(*request.identity, order) : "";

  launched.exec->share(lasting_folders(order));
  Process::Holdings holdings{shared_from_this(), premises_, std::move(launched.exec)};
  const auto process =
      share<Process>(bearer_.services(), bearer_, std::move(holdings), std::move(order));
  if (!folders) {
    process->kill(folders.error().message);
    return refused(folders.error());
  }
  processes_.push_back(process);
  begun.process = process->begin(std::move(preface));
  return begun;
}

void Sandbox::shut(const std::string& why) {
  if (!premises_) return;
  premises_.reset();
  record_closing();

  Hosting& hosting = *bearer_.services().hosting;
  --hosting.open[agent()];
  for (const std::weak_ptr<Process>& weak : std::exchange(processes_, {})) {
    if (const auto process = weak.lock()) process->kill(why);
  }
  if (session()) hosting.named.erase({*session(), options_.name});
}

void Sandbox::record_closing() const {
  const std::string& id = terms_.launch.sandbox;
  const gate::Gate* gate = find_gate(bearer_.world(), agent());
  if (gate == nullptr || !gate->sandboxes.contains(id)) return;
  bearer_.runtime().submit(gate_stream(agent()), gate::Input{gate::CloseSandbox{id}});
}

}  // namespace tipstaff::capabilities
