#include "tools/daemon/daemon.hpp"

#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "adapters/http/canary_filter.hpp"
#include "adapters/http/secret_filter.hpp"
#include "adapters/os/files.hpp"
#include "adapters/plugin/store.hpp"
#include "adapters/sandbox/daemon_sandboxes.hpp"
#include "adapters/sandbox/files/file_system.hpp"
#include "adapters/screen/classifier.hpp"
#include "adapters/skills/recheck.hpp"
#include "adapters/store/log.hpp"
#include "adapters/vault/vault.hpp"
#include "tools/daemon/parent_environment.hpp"
#include "tools/daemon/person_secret.hpp"

namespace tipstaff::daemon {
namespace {

template <class Part>
Result<void> install(Part& part, Result<Part> started) {
  if (!started) return failure(started.error());
  part = std::move(*started);
  return {};
}

// It is moved aside first, so that a new agent of that name inherits nothing, whatever is left.
// Deleting it can take long, and so is not done on the loop.
void remove_home_of(const os::Home& home, const AgentName& agent, Children& children) {
  const std::filesystem::path aside = home.agent_home(".removed-" + actors::fresh_id());
  const auto complain = [aside](std::string_view cause) {
    spdlog::warn("cannot remove {}: {}", aside.string(), cause);
  };

  std::error_code error;
  std::filesystem::rename(home.agent_home(agent.text), aside, error);
  if (error == std::errc::no_such_file_or_directory) return;
  if (error) return complain(error.message());

  const auto started =
      children.start({.arguments = {"/bin/rm", "-rf", "--", aside}}, [=](int status) {
        if (status != 0) complain("some of it is write-protected");
      });
  if (!started) complain(started.error());
}

/// A connection takes two, so one agent gets half of them at most.
void fit_to_descriptors(Limits& limits) {
  rlimit descriptors{};
  if (::getrlimit(RLIMIT_NOFILE, &descriptors) != 0) return;
  const std::size_t most = descriptors.rlim_cur / 4;
  if (limits.agent_connections <= most) return;
  limits.agent_connections = most;
  spdlog::warn("limits.agent_connections is lowered to {}: the daemon can open only {} files", most,
               descriptors.rlim_cur);
}

}  // namespace

Daemon::Daemon(os::Home home, Settings settings)
    : home_{std::move(home)},
      settings_{std::move(settings)},
      signals_{loop_.on_signals({SIGTERM, SIGINT, SIGHUP}, [this](int) { stop(); })} {
  fit_to_descriptors(settings_.limits);
}

Result<void> Daemon::start() {
  return start_actors()
      .and_then([this] { return start_proxy(); })
      .and_then([this] { return start_services(); })
      .and_then([this] { return start_console(); })
      .and_then([this] { return start_http(); })
      .and_then([this] { return start_monitor(); })
      .and_then([this] { return start_api(); });
}

Result<void> Daemon::start_actors() {
  const actors::RuntimeOptions options{.strict_durability = settings_.strict_durability};
  const auto record = [this](registry::Input input, std::function<void(Result<void>)> done) {
    loop_.post([this, input = std::move(input), done = std::move(done)] {
      runtime_->submit(registry_stream(), input, [done](const Reply& reply) {
        const auto* refusal = std::get_if<Refusal>(&reply);
        done(refusal == nullptr ? Result<void>{} : failure(refusal->message));
      });
    });
  };

  return store::open_log(home_, settings_.retention, record).and_then([&](auto log) {
    archive_ = log.get();
    log_ = std::move(log);
    if (settings_.ports.metrics) log_ = metrics::timed(std::move(log_), sync_times_);
    return install(runtime_, actors::Runtime::start(loop_, *log_, options));
  });
}

Result<void> Daemon::start_proxy() {
  if (settings_.parent_from_environment) settings_.parent = parent_from_environment();

  const auto opened = install(vault_, vault::open_vault(home_, runtime_->world().registry));
  if (!opened) return failure(opened.error());

  const http::ProxyOptions options{
      .keys = home_.keys(),
      .limits = settings_.limits,
      .port = settings_.ports.proxy,
      .parent = settings_.parent,
      .filters = {http::canary_filter(), http::secret_filter(*vault_)}};
  if (options.parent)
    spdlog::info("the parent proxy is {}", net::to_string(options.parent->endpoint));

  return install(proxy_, http::Proxy::start(loop_, *runtime_, options)).and_then([this] {
    return os::write_private_file(home_.authority(), proxy_->authority());
  });
}

Result<void> Daemon::start_services() {
  const auto secret = load_person_secret(home_);
  if (!secret) return failure(secret.error());
  person_lock_ = std::make_unique<capabilities::PersonLock>(
      loop_, *secret,
      [this](const auto& verifier) { return store_person_secret(home_, verifier); });

  services_ = std::make_unique<capabilities::Services>(capabilities::Services{
      .runtime = *runtime_,
      .egress = *proxy_,
      .person_lock = *person_lock_,
      .vault = *vault_,
      .limits = settings_.limits,
      .daemon = {.pid = static_cast<std::uint32_t>(::getpid()), .started = loop_.now()},
      .stop = [this] { loop_.post([this] { stop(); }); },
      .forget = [this](const AgentName& agent) { remove_home_of(home_, agent, *children_); }});

  if (settings_.injection_screen) {
    classifier_ = screen::http_classifier(loop_, *settings_.injection_screen);
  }
  plugins_ = plugin::open_store(home_, settings_.limits);
  services_->classifier = classifier_.get();
  services_->plugins = plugins_.get();
  services_->archive = archive_;

  start_hosting();
  browsers_ = cdp::make_browsers(loop_, *proxy_);
  services_->browsers = browsers_.get();

  files_ = sandbox::open_file_system(loop_, home_);
  private_files_ = std::make_unique<capabilities::PrivateFiles>(*runtime_, *files_);
  services_->files = files_.get();
  services_->private_files = private_files_.get();

  children_ = std::make_unique<Children>(loop_);
  orphans_ = std::make_unique<Orphans>(*runtime_, *children_, home_);
  rerunner_ = std::make_unique<Rerunner>(*services_, *children_, home_,
                                         [this](const AgentName& agent, const Question& question) {
                                           if (notifier_) notifier_->tell_not_done(agent, question);
                                         });
  installer_ = std::make_unique<Installer>(*services_, home_);
  if (!settings_.notify.empty()) {
    notifier_ = std::make_unique<Notifier>(*runtime_, *children_, settings_.notify);
  }
  return {};
}

void Daemon::start_hosting() {
  sandboxes_ = sandbox::daemon_sandboxes(
      loop_, home_, {settings_.docker.socket, settings_.docker.warm},
      [limits = settings_.limits](const auto& all) { return skills::changed_among(all, limits); });
  const auto open_door = [this](int listener, std::shared_ptr<capabilities::Door> door) {
    return api_->open_door(os::Fd{listener}, std::move(door));
  };
  hosting_ = std::make_unique<capabilities::Hosting>(
      capabilities::Hosting{.sandboxes = *sandboxes_, .open_door = open_door});
  services_->hosting = hosting_.get();
  capabilities::account_for_lost_commands(*runtime_, *hosting_);
}

Result<void> Daemon::start_console() {
  auto started = console::Console::start(loop_, *services_, home_, settings_.console);
  return install(console_, std::move(started)).map([this] {
    services_->daemon.console_port = console_->port();
    services_->console_link = [this] { return console_->mint_link(); };
  });
}

Result<void> Daemon::start_http() {
  if (!settings_.http) return {};
  return install(http_, prax::Listener::start(loop_, *services_, *settings_.http)).map([this] {
    services_->daemon.http_port = http_->port();
  });
}

Result<void> Daemon::start_monitor() {
  if (!settings_.ports.metrics) return {};
  const metrics::MonitorOptions options{.port = *settings_.ports.metrics,
                                        .log_folder = home_.log(),
                                        .connections = [this] { return proxy_->connections(); }};
  return install(monitor_, metrics::Monitor::start(loop_, *services_, sync_times_, options));
}

Result<void> Daemon::start_api() {
  const auto door = capabilities::main_door(*services_);
  const rpc::ServerOptions options{
      .socket = home_.socket(), .port = settings_.ports.api, .limits = settings_.limits};

  // Calls queue up until the loop runs, so none can come before the port is shielded.
  return install(api_, rpc::Server::start(loop_, door, options)).map([this] {
    services_->daemon.api_port = api_->port();
    services_->daemon.proxy_port = proxy_->port();
    proxy_->shield(api_->port());
  });
}

void Daemon::run() {
  spdlog::info("version {} started as pid {}, with {} records; the API is on 127.0.0.1:{}",
               TIPSTAFF_VERSION, ::getpid(), runtime_->recorded_seq(), api_->port());

  // A fault in one handler loses that call, which is a refusal. The other agents carry on.
  while (true) {
    try {
      loop_.run();
      return;
    } catch (const std::exception& fault) {
      spdlog::error("fault: {}", fault.what());
    }
  }
}

void Daemon::stop() {
  if (std::exchange(stopping_, true)) return;
  spdlog::info("stopping");

  // The dropped capabilities close their sandboxes' connections, and that is recorded first.
  installer_.reset();
  capabilities::stop_hosting(*hosting_);
  api_.reset();
  services_->console_link = nullptr;
  console_.reset();
  http_.reset();
  monitor_.reset();
  children_->abandon();
  loop_.post([this] { runtime_->stop([this] { loop_.post([this] { loop_.stop(); }); }); });
}

}  // namespace tipstaff::daemon
