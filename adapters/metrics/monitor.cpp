#include "adapters/metrics/monitor.hpp"
#include "actors/ports/archive.hpp"

#include <cerrno>
#include <optional>
#include <system_error>

#include "actors/capabilities/background.hpp"
#include "adapters/metrics/activity.hpp"
#include "adapters/metrics/footprint.hpp"
#include "adapters/net/web.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/text/ascii.hpp"

namespace tipstaff::metrics {
namespace {

using io::HttpStatus;

/// A scrape matters most when the disk is stuck, so it does not wait long for the log's size.
constexpr Duration disk_patience = std::chrono::seconds{1};
constexpr std::size_t most_scrapers = 64;

/// Any local user may ask, and the store's own words hold paths.
std::string public_cause(std::string_view outage) {
  for (const int code : {ENOSPC, EDQUOT, EFBIG, EIO, EROFS, EACCES, EMFILE}) {
    std::string cause = std::generic_category().message(code);
    if (outage.find(cause) != std::string_view::npos) return cause;
  }
  if (outage.find("a sync") != std::string_view::npos) return "the disk does not finish a sync";
  return "see tipstaff status";
}

io::WebResponse unauthorized(std::string_view cause) {
  io::WebResponse refusal = io::problem(HttpStatus::unauthorized, cause);
  refusal.fields = {{"WWW-Authenticate", "Bearer"}};
  return refusal;
}

struct DiskReading {
  std::optional<DiskUse> latest;
  bool measuring = false;
};

class RunningMonitor final : public Monitor {
 public:
  RunningMonitor(io::Socket socket, capabilities::Services& services, const SyncTimes& syncs,
                 MonitorOptions options)
      : loop_{socket.loop()},
        services_{services},
        syncs_{syncs},
        options_{std::move(options)},
        following_{services.runtime.follow([this](const Record& seen) { activity_.see(seen); })},
        server_{
            std::move(socket),
            {.name = "the metrics listener",
             .answer = [this](const io::WebRequest& request) { return answer(request); },
             .terms = [](const io::WebRequest&) { return io::WebTerms{.largest_body = kibibyte}; },
             .fields = "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n",
             .most_connections = most_scrapers}} {}

 private:
  io::Task<io::WebResponse> answer(const io::WebRequest& request) {
    if (request.path != "/healthz" && request.path != "/metrics") {
      co_return io::problem(HttpStatus::not_found, "the routes are /metrics and /healthz");
    }
    if (request.method != "GET" && request.method != "HEAD") {
      io::WebResponse refusal = io::problem(HttpStatus::method_not_allowed, "it takes only GET");
      refusal.fields.emplace_back("Allow", "GET, HEAD");
      co_return refusal;
    }
    if (request.path == "/healthz") co_return health();
    if (auto refusal = refusal_of(request)) co_return std::move(*refusal);

    if (!disk_->measuring) co_await io::within(loop_, disk_patience, measure_afresh());
    co_return scrape();
  }

  [[nodiscard]] io::WebResponse health() const {
    const std::optional<std::string> outage = services_.runtime.outage();
    return {.status = outage ? HttpStatus::unavailable : HttpStatus::ok,
            .type = "text/plain; charset=utf-8",
            .body = outage ? "the log cannot be written: " + public_cause(*outage) + "\n" : "ok\n"};
  }

  /// Unlike a capability, it still lets an auditor in while the store is failing.
  [[nodiscard]] std::optional<io::WebResponse> refusal_of(const io::WebRequest& request) const {
    constexpr std::string_view scheme = "bearer ";
    const std::string_view authorization = request.only("authorization");
    if (text::lower_case(authorization.substr(0, scheme.size())) != scheme) {
      return unauthorized("send a token from `tipstaff token auditor NAME` as a bearer token");
    }

    const auto& credentials = services_.runtime.world().registry.credentials;
    const auto known = credentials.find(sha256(authorization.substr(scheme.size())));
    if (known == credentials.end()) {
      return unauthorized("the token is not valid: it is mistyped, revoked, or from another home");
    }
    if (known->second.role == registry::Role::auditor) return std::nullopt;
    return io::problem(HttpStatus::forbidden, "metrics take an auditor's token");
  }

  io::Task<bool> measure_afresh() {
    io::Pending<bool> measured;
    disk_->measuring = true;
    capabilities::background_of(services_).run<DiskUse>(
        AgentName{"(the monitor)"}, 0,
        [folder = options_.log_folder] { return measure_disk(folder); },
        [disk = disk_, set = measured.setter()](const Answer<DiskUse>& use) {
          disk->measuring = false;
          if (use) disk->latest = *use;
          set(use.has_value());
        });
    co_return co_await measured.get();
  }

  [[nodiscard]] io::WebResponse scrape() const {
    const actors::Runtime& runtime = services_.runtime;
    Exposition out;
    out.gauge("tipstaff_build_info", "The daemon's version.")
        .sample("version", TIPSTAFF_VERSION, 1);
    out.gauge("tipstaff_healthy", "Whether /healthz says ok.").sample(!runtime.outage());

    activity_.expose(out);
    // During an outage the actors' state has steps in it that never reached the log.
    if (!runtime.outage()) expose_state(runtime.world(), out);
    out.gauge("tipstaff_proxy_connections", "Clients' connections to the gate.")
        .sample(options_.connections());

    out.counter("tipstaff_records_total", "Records since the log began.")
        .sample(runtime.recorded_seq());
    out.histogram("tipstaff_log_sync_seconds", "Syncing and sealing the log.", syncs_.durations());
    out.gauge("tipstaff_log_sync_lag_seconds", "The age of the oldest record that is not synced.")
        .sample(syncs_.lag());
    out.gauge("tipstaff_archive_failing", "Whether the latest attempt to archive failed.")
        .sample(services_.archive != nullptr && services_.archive->trouble());
    if (const std::optional<DiskUse>& disk = disk_->latest) {
      out.gauge("tipstaff_log_bytes", "The files in the log's folder.").sample(disk->used);
      out.gauge("tipstaff_log_free_bytes", "Room on the log's file system.").sample(disk->free);
    }

    expose_process(out);
    out.gauge("process_start_time_seconds", "When the daemon started, since the Unix epoch.")
        .sample(std::chrono::duration<double>{services_.daemon.started.time_since_epoch()}.count());
    return {.type = Exposition::media_type, .body = out.text()};
  }

  io::Loop& loop_;
  capabilities::Services& services_;
  const SyncTimes& syncs_;
  MonitorOptions options_;
  Activity activity_;
  actors::Subscription following_;
  /// Shared with the measuring, which may outlast this.
  std::shared_ptr<DiskReading> disk_ = std::make_shared<DiskReading>();
  io::WebServer server_;
};

}  // namespace

Result<std::unique_ptr<Monitor>> Monitor::start(io::Loop& loop, capabilities::Services& services,
                                                const SyncTimes& syncs, MonitorOptions options) {
  auto socket = io::listen_on_loopback(loop, options.port);
  if (!socket) return failure("ports.metrics: " + socket.error());

  services.egress.shield(options.port);
  return std::make_unique<RunningMonitor>(std::move(*socket), services, syncs, std::move(options));
}

}  // namespace tipstaff::metrics
