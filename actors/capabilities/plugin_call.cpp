#include "actors/capabilities/plugin_call.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/capabilities/background.hpp"
#include "actors/capabilities/hosting.hpp"
#include "actors/capabilities/plugin_shelf.hpp"
#include "actors/capabilities/sandbox.hpp"
#include "kernel/action/canonical_json.hpp"
#include "kernel/plugin/lock.hpp"
#include "kernel/plugin/worker.hpp"
#include "kernel/policy/hosting.hpp"
#include "kernel/text/printable.hpp"
#include "kernel/text/safe_path.hpp"

namespace tipstaff::capabilities {
namespace {

constexpr std::string_view plugin_inside = "/plugin";
/// The daemon's own may lead into a workspace, as it does when started from a virtual environment.
constexpr std::string_view plugin_search_path = "PATH=/usr/local/bin:/usr/bin:/bin";
constexpr Duration longest_plugin_call = std::chrono::minutes{5};
constexpr std::size_t most_plugin_output = mebibyte;

/// All that is settled before the gate is asked.
struct WorkerPlan {
  registry::PluginLock lock;
  plugin::Manifest manifest;
  std::shared_ptr<const policy::Policy> caller_policy;
  std::optional<actors::SharedFolder> workspace;
};

/// The folder that a person gave the caller, and never one that an agent named.
Answer<actors::SharedFolder> workspace_of(const Toolbox::Caller& caller, const gate::Gate& gate,
                                          const gate::Session& session,
                                          const policy::Policy& policy) {
  const std::string at{policy::workspace_inside};
  const gate::Session* first = &session;
  while (first != nullptr && first->parent) {
    first = gate::find_session(gate, *first->parent);
  }
  if (first != nullptr && first->by == Principal::person) {
    const auto command = state_of(caller.bearer.world(), caller.agent, *first).command;
    if (command && !command->placement && command->workspace.starts_with('/')) {
      return actors::SharedFolder{.host = command->workspace, .at = at, .write = true};
    }
  }

  for (const policy::MountRule& mount : policy.hosting->mounts) {
    if (policy::place_of(mount) != at) continue;
    const auto host = caller.bearer.services().hosting->sandboxes.host_path(policy, mount.path);
    if (!host) return refused(RefusalCode::invalid, host.error());
    return actors::SharedFolder{*host, at, mount.write, mount.is_private};
  }
  return refused(RefusalCode::conflict,
                 "the plugin works on a workspace, and this session has none: call it from "
                 "`tipstaff run`, or give the policy a [[mount]] named \"workspace\"");
}

Answer<WorkerPlan> plan_worker(const Toolbox::Caller& caller, const std::string& tool) {
  if (const auto allowed = caller.bearer.check(); !allowed) return refused(allowed.error());
  const World& world = caller.bearer.world();
  const gate::Gate* gate = find_gate(world, caller.agent);
  const auto* session = gate == nullptr ? nullptr : gate::find_session(*gate, caller.id);
  const auto policy = session == nullptr ? nullptr : gate::policy_of(*gate, *session);
  if (!policy) return refused(RefusalCode::unknown, "the session has closed");

  const auto lock = world.registry.plugins.find(tool.substr(0, tool.find('.')));
  const auto manifest = lock == world.registry.plugins.end()
                            ? plugin::Manifest{}
                            : plugin::parse_manifest(lock->second.manifest);
  if (!manifest) return refused(RefusalCode::conflict, manifest.error());
  if (std::ranges::count(manifest->tools, tool, &plugin::Tool::name) == 0) {
    return refused(RefusalCode::unknown, "no installed plugin has the tool " + text::quote(tool));
  }

  WorkerPlan plan{.lock = lock->second, .manifest = *manifest, .caller_policy = policy};
  if (manifest->filesystem == plugin::Filesystem::none) return plan;
  return workspace_of(caller, *gate, *session, *policy).map([&](actors::SharedFolder workspace) {
    workspace.write = workspace.write && manifest->filesystem == plugin::Filesystem::write;
    plan.workspace = std::move(workspace);
    return plan;
  });
}

/// The caller's `sandbox.read` paths in a workspace that the worker could otherwise change.
std::vector<std::string> read_only_parts(const Services& services, const WorkerPlan& plan) {
  std::vector<std::string> parts;
  if (!plan.workspace || !plan.workspace->write) return parts;

  const policy::Policy& policy = *plan.caller_policy;
  const std::string& workspace = plan.workspace->host;
  for (const std::string& written : policy.sandbox.read) {
    const bool from_outside =
        written.starts_with('/') || written == "~" || written.starts_with("~/");
    const auto path = from_outside ? services.hosting->sandboxes.host_path(policy, written)
                                   : text::safe_path(written);
    if (path && (!from_outside || text::is_at_or_below(*path, workspace))) parts.push_back(*path);
  }
  return parts;
}

/// What was hashed is written from memory, so nothing that happens to the installed files after
/// they were read can reach the worker.
Answer<std::shared_ptr<actors::PluginCopy>> verified_copy(actors::PluginStore& store,
                                                          const registry::PluginLock& lock) {
  const auto files = store.read(lock.name);
  const auto intact = files.and_then([&](const auto& read) { return plugin::verify(lock, read); });
  if (intact) return from_store(store.copy(*files));
  return refused(RefusalCode::conflict,
                 fmt::format("the plugin {} was not started, because it differs from its lock: {}. "
                             "A person can install it again: tipstaff plugin add",
                             lock.name, intact.error()));
}

std::string failure_of(const Exit& exit) {
  if (exit.ending == Ending::exited && exit.status == 0) return {};
  if (exit.ending == Ending::timed_out) return "the tool ran out of time";
  return fmt::format("the tool failed with status {}{}{}", exit.status,
                     exit.detail.empty() ? "" : ": ", exit.detail);
}

std::string output_of(Completed completed) {
  std::string text = std::move(completed.out);
  const auto add_line = [&text](std::string_view line) {
    if (!line.empty()) text.append(text.empty() || text.ends_with('\n') ? "" : "\n").append(line);
  };
  if (completed.truncated) add_line("[The rest of the output was left out.]");

  if (const std::string failure = failure_of(completed.exit); !failure.empty()) {
    add_line(completed.err);
    std::ranges::for_each(completed.notices, add_line);
    add_line("[" + failure + "]");
  }
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

/// It keeps itself alive through what it waits for.
class PluginCall : public std::enable_shared_from_this<PluginCall> {
 public:
  PluginCall(Toolbox::Caller caller, WorkerPlan plan, api::Call call, Then<plugin::Called> then)
      : caller_{std::move(caller)},
        plan_{std::move(plan)},
        call_{std::move(call)},
        then_{std::move(then)} {}

  void judge(const ApprovalId& approval) {
    ++services().plugin_calls[caller_.agent];
    then_ = [&under_way = services().plugin_calls[caller_.agent],
             then = std::move(then_)](Answer<plugin::Called> answer) {
      --under_way;
      then(std::move(answer));
    };
    caller_.judge(call_, approval, then_, [self = shared_from_this()](plugin::Called called) {
      self->verify(std::move(called));
    });
  }

 private:
  using Copy = std::shared_ptr<actors::PluginCopy>;

  [[nodiscard]] Services& services() const { return caller_.bearer.services(); }

  /// The next step, unless the one before it was refused.
  template <class Value>
  Then<Value> next(void (PluginCall::*step)(Value)) {
    return [self = shared_from_this(), step](Answer<Value> answer) {
      if (!answer) return self->end(answer.error().message, refused(answer.error()));
      std::invoke(step, *self, std::move(*answer));
    };
  }

  void verify(plugin::Called called) {
    called_ = std::move(called);
    background_of(services())
        .run<Copy>(
            caller_.agent, 0,
            [store = services().plugins, lock = plan_.lock] { return verified_copy(*store, lock); },
            next(&PluginCall::open));
  }

  void open(Copy copy) {
    copy_ = std::move(copy);
    const PolicySource source = plugin::worker_policy(plan_.manifest, *plan_.caller_policy,
                                                      read_only_parts(services(), plan_));
    const auto compiled = policy::compile(source);
    if (!compiled) return end(compiled.error(), refused(RefusalCode::invalid, compiled.error()));

    SandboxTerms terms{.launch = {.agent = caller_.agent,
                                  .by = Principal::plugin,
                                  .policy = policy::digest_of(source),
                                  .parent = caller_.id,
                                  .compiled = *compiled},
                       .folders = {{.host = copy_->path(), .at = std::string{plugin_inside}}}};
    const gate::Gate* gate = find_gate(caller_.bearer.world(), caller_.agent);
    if (gate == nullptr || !gate->policies.contains(policy::digest_of(source))) {
      terms.launch.first.push_back(
          {gate_stream(caller_.agent), gate::Input{gate::RecordPolicy{source}}});
    }
    if (plan_.workspace) terms.folders.push_back(*plan_.workspace);
    open_sandbox(caller_.bearer, std::move(terms), {}, next(&PluginCall::run));
  }

  // It starts in its own folder, so that no module or program is found in the workspace.
  void run(std::shared_ptr<Sandbox> sandbox) {
    const plugin::Manifest& manifest = plan_.manifest;
    api::ExecRequest request{
        .arguments = plugin::interpreter_for(manifest.main),
        .folder = std::string{plugin_inside},
        .timeout = std::min(longest_plugin_call, plan_.caller_policy->hosting->max_timeout)};
    request.environment.emplace_back(plugin_search_path);
    request.arguments.push_back(fmt::format("{}/{}", plugin_inside, manifest.main));
    request.arguments.push_back(call_.tool.substr(manifest.name.size() + 1));

    // The gate has taken the same text, so it has a canonical form: the one that was approved.
    const Limits& limits = services().limits;
    const std::string input =
        canonical_json(call_.arguments.empty() ? "{}" : call_.arguments, limits).value();
    const std::size_t most_output = std::min(most_plugin_output, limits.tool_arguments / 4);
    running_ =
        sandbox->run(std::move(request), input + "\n", most_output, next(&PluginCall::report));
  }

  void report(Completed completed) {
    called_.exit = completed.exit;
    caller_.session->report("the tool " + call_.tool, output_of(std::move(completed)),
                            next(&PluginCall::answer));
  }

  void answer(api::Content content) {
    called_.text = std::move(content.text);
    called_.scan = std::move(content.scan);
    end(failure_of(called_.exit.value()), called_);
  }

  void end(const std::string& failure, Answer<plugin::Called> answer) {
    if (copy_) discard_copy(services(), std::move(copy_));
    caller_.conclude(called_.verdict.attempt, failure, std::move(answer), then_);
  }

  Toolbox::Caller caller_;
  WorkerPlan plan_;
  api::Call call_;
  Then<plugin::Called> then_;
  plugin::Called called_;
  Copy copy_;
  /// It holds this call until the command has ended.
  actors::Subscription running_;
};

}  // namespace

void call_plugin(const Toolbox::Caller& caller, api::Call call, const ApprovalId& approval,
                 Then<plugin::Called> then) {
  Answer<WorkerPlan> plan = plan_worker(caller, call.tool);
  if (!plan) return then(refused(plan.error()));

  const policy::Policy& policy = *plan->caller_policy;
  if (const std::size_t calls = caller.bearer.services().plugin_calls[caller.agent];
      calls >= policy.hosting->max_concurrent) {
    return then(refused(
        RefusalCode::over_limit,
        fmt::format("the agent has {} plugin calls under way (exec.max_concurrent)", calls)));
  }

  call.traits = plugin::traits_of(plan->manifest, policy);
  if (plan->workspace && plan->workspace->is_private) call.traits.reads_private = true;
  std::make_shared<PluginCall>(caller, std::move(*plan), std::move(call), std::move(then))
      ->judge(approval);
}

}  // namespace tipstaff::capabilities
