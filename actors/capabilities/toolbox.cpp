#include "actors/capabilities/toolbox.hpp"

#include <fmt/core.h>

#include "actors/capabilities/plugin_call.hpp"
#include "actors/capabilities/plugin_shelf.hpp"
#include "kernel/plugin/lock.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::capabilities {
namespace {

constexpr std::size_t longest_call_failure = 1000;

}  // namespace

void Session::plugins(const Then<std::shared_ptr<Toolbox>>& then) {
  then(check_plugin_access(bearer_).map(
      [this] { return share<Toolbox>(bearer_.services(), bearer_, agent_, id_); }));
}

Toolbox::Toolbox(const Bearer& bearer, AgentName agent, SessionId session)
    : caller_{bearer, agent, session,
              share<Session>(bearer.services(), bearer, std::move(agent), std::move(session))} {}

void Toolbox::tools(Then<std::vector<plugin::Tool>> then) {
  caller_.bearer.show(std::move(then), [](const World& world) {
    std::vector<plugin::Tool> all;
    for (const auto& [name, lock] : world.registry.plugins) {
      const auto manifest = plugin::parse_manifest(lock.manifest);
      if (manifest) all.insert(all.end(), manifest->tools.begin(), manifest->tools.end());
    }
    return all;
  });
}

void Toolbox::call(const std::string& tool, const std::string& arguments,
                   const ApprovalId& approval, Then<plugin::Called> then) {
  call_plugin(caller_, {.tool = tool, .arguments = arguments}, approval, std::move(then));
}

void Toolbox::install(std::vector<plugin::File> files, const ApprovalId& approval,
                      Then<plugin::Called> then) {
  if (const auto allowed = caller_.bearer.check(); !allowed) return then(refused(allowed.error()));
  Services& services = caller_.bearer.services();

  std::size_t size = 0;
  for (const plugin::File& file : files) {
    size += file.path.size() + file.content.size();
  }
  if (const std::size_t most = services.limits.tool_arguments; size > most) {
    return then(refused(RefusalCode::over_limit,
                        fmt::format("a plugin over {} bytes (limits.tool_arguments) has to be "
                                    "added by a person",
                                    most)));
  }

  const auto ask = [caller = caller_, approval,
                    then = std::move(then)](Answer<std::shared_ptr<const PluginPackage>> packed) {
    if (!packed) return then(refused(packed.error()));
    const registry::PluginLock& lock = (*packed)->lock;
    const bool replaces = caller.bearer.world().registry.plugins.contains(lock.name);
    const api::Call floor{.tool = "plugin_install",
                          .arguments = plugin::install_arguments(lock, replaces),
                          .traits = {.floor = true}};

    caller.judge(floor, approval, then, [caller, package = *packed, then](plugin::Called called) {
      install_plugin(caller.bearer, package, [caller, called, then](const Answer<void>& installed) {
        caller.conclude(called.verdict.attempt, installed ? "" : installed.error().message,
                        installed.map([&] { return called; }), then);
      });
    });
  };
  pack_plugin(services, caller_.agent, std::move(files), ask);
}

void Toolbox::Caller::judge(const api::Call& call, const ApprovalId& approval,
                            const Then<plugin::Called>& then,
                            std::function<void(plugin::Called)> allowed) const {
  const auto take = [then, allowed = std::move(allowed)](Answer<api::Ruling> ruling) {
    if (!ruling) return then(refused(ruling.error()));
    plugin::Called called{.verdict = ruling->verdict, .explanation = ruling->explanation};
    if (called.verdict.outcome != Outcome::allow) return then(std::move(called));
    allowed(std::move(called));
  };
  if (approval == ApprovalId{}) return session->ask(call, take);
  session->spend(approval, call, take);
}

void Toolbox::Caller::conclude(const AttemptId& attempt, const std::string& failure,
                               Answer<plugin::Called> answer, Then<plugin::Called> then) const {
  const gate::Finish finish{.attempt = attempt,
                            .failure = text::printable(failure, longest_call_failure)};

  // Past the token's check, since the call has happened even if that was revoked meanwhile.
  bearer.runtime().submit(
      gate_stream(agent), gate::Input{finish},
      [answer = std::move(answer), then = std::move(then)](const Reply& recorded) {
        const auto* refusal = std::get_if<Refusal>(&recorded);
        then(refusal == nullptr ? answer : refused(*refusal));
      });
}

}  // namespace tipstaff::capabilities
