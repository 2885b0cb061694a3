#include "tools/daemon/daemon.hpp"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include <csignal>

#include "adapters/os/files.hpp"
#include "adapters/store/log.hpp"
#include "tools/daemon/parent_environment.hpp"
#include "tools/daemon/person_key.hpp"

namespace tipstaff::daemon {
namespace {

template <class Part>
Result<void> install(Part& part, Result<Part> started) {
  if (!started) return failure(started.error());
  part = std::move(*started);
  return {};
}

}  // namespace

Daemon::Daemon(os::Home home, Settings settings)
    : home_{std::move(home)},
      settings_{std::move(settings)},
      signals_{loop_.on_signals({SIGTERM, SIGINT, SIGHUP}, [this](int) { stop(); })} {}

Result<void> Daemon::start() {
  return start_actors().and_then([this] { return start_proxy(); }).and_then([this] {
    return start_api();
  });
}

Result<void> Daemon::start_actors() {
  const actors::RuntimeOptions options{.strict_durability = settings_.strict_durability};
  return install(log_, store::open_log(home_)).and_then([&] {
    return install(runtime_, actors::Runtime::start(loop_, *log_, options));
  });
}

Result<void> Daemon::start_proxy() {
  if (settings_.parent_from_environment) settings_.parent = parent_from_environment();

  const http::ProxyOptions options{.keys = home_.keys(),
                                   .limits = settings_.limits,
                                   .port = settings_.ports.proxy,
                                   .parent = settings_.parent};
  if (options.parent)
    spdlog::info("the parent proxy is {}", net::to_string(options.parent->endpoint));

  return install(proxy_, http::Proxy::start(loop_, *runtime_, options)).and_then([this] {
    return os::write_private_file(home_.authority(), proxy_->authority());
  });
}

Result<void> Daemon::start_api() {
  const auto person_key = person_key_hash(home_);
  if (!person_key) return failure(person_key.error());

  services_ = std::make_unique<capabilities::Services>(capabilities::Services{
      .runtime = *runtime_,
      .egress = *proxy_,
      .limits = settings_.limits,
      .daemon = {.pid = static_cast<std::uint32_t>(::getpid()), .started = loop_.now()},
      .stop = [this] { loop_.post([this] { stop(); }); }});
  const auto door = std::make_shared<capabilities::Door>(*services_, *person_key);
  const rpc::ServerOptions options{.socket = home_.socket(),
                                   .port = settings_.ports.api,
                                   .connections = settings_.limits.connections};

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
  api_.reset();
  loop_.post([this] { runtime_->stop([this] { loop_.post([this] { loop_.stop(); }); }); });
}

}  // namespace tipstaff::daemon
