#include "adapters/mcp/serve.hpp"

#include <poll.h>

#include <array>
#include <cerrno>

#include "adapters/os/files.hpp"
#include "adapters/os/signals.hpp"

namespace tipstaff::mcp {
namespace {

/// How often the gate is asked whether a person has answered.
constexpr int attend_interval_ms = 100;

pollfd for_reading(int descriptor) {
  return {.fd = descriptor, .events = POLLIN};
}

class Serving {
 public:
  Serving(actors::ToolGate& gate, const GatewayOptions& options, ServerProcess& server)
      : server_{server},
        gateway_{
            gate,
            options,
            {.client = [this](auto json) { over_ = !write_line(STDOUT_FILENO, json) || over_; },
             .server = [this](auto json) { unsent_ += as_line(json); },
             .person =
                 [](auto lines) {
                   std::ignore = os::write_all(STDERR_FILENO, "standard error", lines);
                 }}},
        server_lines_{server.output.get(), "the server"} {}

  Result<void> run() {
    Result<void> going;
    while (going && !over_ && !server_lines_.ended()) {
      going = turn();
    }
    gateway_.close();
    return going;
  }

 private:
  Result<void> turn() {
    // A client that is ahead of its server waits, as it would without the gateway.
    const bool has_room = unsent_.size() < mebibyte;
    std::array watched{for_reading(has_room ? client_lines_.descriptor() : -1),
                       for_reading(server_lines_.descriptor()), for_reading(server_.line.get()),
                       for_reading(signals_.get()),
                       pollfd{.fd = unsent_.empty() ? -1 : server_.input.get(), .events = POLLOUT}};
    ::poll(watched.data(), watched.size(), gateway_.holds_calls() ? attend_interval_ms : -1);
    const auto& [client, server, launcher, signal, writable] = watched;

    // What the server wrote before it ended is read first.
    over_ = signal.revents != 0 || (launcher.revents != 0 && server.revents == 0);
    if (over_) return {};
    if (writable.revents != 0) send();

    Result<void> read;
    if (server.revents != 0) {
      read = server_lines_.read([this](auto line) { gateway_.from_server(line); });
    }
    if (read && client.revents != 0) {
      read = client_lines_.read([this](auto line) { gateway_.from_client(line); });
    }

    if (client_lines_.ended()) gateway_.withdraw_questions();
    attend_if_due();
    if (client_lines_.ended() && unsent_.empty() && !gateway_.holds_calls()) server_.input.reset();
    return read;
  }

  void send() {
    const auto written = ::write(server_.input.get(), unsent_.data(), unsent_.size());
    if (written >= 0) {
      unsent_.erase(0, written);
    } else if (errno == EPIPE) {
      unsent_.clear();
    }
  }

  void attend_if_due() {
    if (std::chrono::steady_clock::now() < next_attendance_) return;
    gateway_.attend();
    next_attendance_ =
        std::chrono::steady_clock::now() + std::chrono::milliseconds{attend_interval_ms};
  }

  ServerProcess& server_;
  Gateway gateway_;
  LineReader client_lines_{STDIN_FILENO, "the client"};
  LineReader server_lines_;
  os::Fd signals_ = os::catch_ending_signals();
  std::string unsent_;
  std::chrono::steady_clock::time_point next_attendance_;
  bool over_ = false;
};

}  // namespace

Result<void> serve(actors::ToolGate& gate, const GatewayOptions& options, ServerProcess& server) {
  return Serving{gate, options, server}.run();
}

}  // namespace tipstaff::mcp
