// A client that keeps many calls in flight on one connection, for verdicts.py and parked.py. It
// reads agents' tokens from its input, a line each.
#include <fmt/core.h>
#include <kj/io.h>
#include <sys/socket.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <array>
#include <chrono>
#include <functional>
#include <iostream>
#include <stdexcept>

#include "adapters/rpc/daemon_process.hpp"
#include "adapters/rpc/remote.hpp"

namespace tipstaff {
namespace {

using Clock = std::chrono::steady_clock;
using Session = wire::api::Session::Client;

/// Makes the next call, or none when there are no more.
using NextCall = std::function<std::optional<kj::Promise<void>>()>;

constexpr std::size_t questions_per_session = 10;

template <class Results>
void require_done(const Results& results) {
  if (results.hasRefusal()) throw std::runtime_error{wire::read(results.getRefusal()).message};
}

/// Answers every call at once, with nothing. The daemon has no method that does as little.
class EmptyServer final : public capnp::Capability::Server {
 public:
  DispatchCallResult dispatchCall(
      std::uint64_t /*interface*/, std::uint16_t /*method*/,
      capnp::CallContext<capnp::AnyPointer, capnp::AnyPointer> /*context*/) override {
    return {kj::READY_NOW, false};
  }
};

/// In a process of its own, which ends when the socket is closed.
os::Fd start_empty_server() {
  std::array<int, 2> ends{};
  const bool paired = ::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0;
  const pid_t child = paired ? ::fork() : -1;
  if (child < 0) throw std::runtime_error{"cannot start the empty server"};
  ::close(ends[child == 0 ? 0 : 1]);
  if (child > 0) return os::Fd{ends[0]};

  kj::AsyncIoContext io = kj::setupAsyncIo();
  auto stream = io.lowLevelProvider->wrapSocketFd(kj::AutoCloseFd{ends[1]});
  capnp::TwoPartyVatNetwork network{*stream, capnp::rpc::twoparty::Side::SERVER};
  const auto system = capnp::makeRpcServer(network, kj::heap<EmptyServer>());
  network.onDisconnect().wait(io.waitScope);
  ::_exit(0);
}

class Caller {
 public:
  Caller(os::Fd daemon, os::Fd empty_server, std::size_t in_flight)
      : link_{std::move(daemon)}, empty_link_{std::move(empty_server)}, in_flight_{in_flight} {}

  void print_rates(const std::string& token, const std::vector<std::string>& kinds, Duration each) {
    Session session = open_session(log_in(token), false).wait(link_.io().waitScope);
    for (const std::string& kind : kinds) {
      std::size_t calls = 0;
      const auto began = Clock::now();
      keep_busy([&]() -> std::optional<kj::Promise<void>> {
        if (Clock::now() - began >= each) return std::nullopt;
        ++calls;
        if (kind == "empty") return empty_.loginRequest().send().ignoreResult();
        return ask(session, "read_note", Reason::allow_rule);
      });
      const std::chrono::duration<double> took = Clock::now() - began;
      fmt::print("{}\n", static_cast<double>(calls) / took.count());
    }
    require_done(session.closeRequest().send().wait(link_.io().waitScope));
  }

  /// Unattended sessions each park a few questions and close.
  void park(const std::string& token, std::size_t questions) {
    auto agent = log_in(token);
    keep_busy([&]() -> std::optional<kj::Promise<void>> {
      const std::size_t count = std::min(questions, questions_per_session);
      if (count == 0) return std::nullopt;
      questions -= count;
      return open_session(agent, true).then([this, count](Session session) {
        auto asked = kj::heapArrayBuilder<kj::Promise<void>>(count);
        while (!asked.isFull()) {
          asked.add(ask(session, "send_note", Reason::parked));
        }
        return kj::joinPromises(asked.finish()).then([session]() mutable {
          return session.closeRequest().send().ignoreResult();
        });
      });
    });
  }

 private:
  wire::api::Agent::Client log_in(const std::string& token) {
    auto request = door_.loginRequest();
    request.setToken(token);
    const auto results = request.send().wait(link_.io().waitScope);
    require_done(results);
    return results.getAgent();
  }

  static kj::Promise<Session> open_session(wire::api::Agent::Client agent, bool unattended) {
    auto request = agent.openSessionRequest();
    request.initOpening().setUnattended(unattended);
    return request.send().then([](capnp::Response<wire::api::Agent::OpenSessionResults> results) {
      require_done(results);
      return results.getSession();
    });
  }

  /// No two calls have the same arguments, so each has its own kept beside the log.
  kj::Promise<void> ask(Session& session, const char* tool, Reason expected) {
    auto request = session.askRequest();
    auto call = request.initCall();
    call.setTool(tool);
    call.setArguments(fmt::format(R"({{"path":"notes/{}/{}.md","lines":200}})", run_, ++asked_));
    return request.send().then([expected](capnp::Response<wire::api::Session::AskResults> results) {
      require_done(results);
      const auto ruling = results.getRuling();
      if (static_cast<Reason>(ruling.getVerdict().getReason()) != expected) {
        throw std::runtime_error{ruling.getExplanation()};
      }
    });
  }

  static kj::Promise<void> call_in_turn(const NextCall& next) {
    auto call = next();
    if (!call) return kj::READY_NOW;
    return call->then([&next] { return call_in_turn(next); });
  }

  void keep_busy(const NextCall& next) {
    auto lanes = kj::heapArrayBuilder<kj::Promise<void>>(in_flight_);
    while (!lanes.isFull()) {
      lanes.add(call_in_turn(next));
    }
    kj::joinPromises(lanes.finish()).wait(link_.io().waitScope);
  }

  rpc::Link link_;
  wire::api::Door::Client door_ = link_.door();
  rpc::Link empty_link_;
  wire::api::Door::Client empty_ = empty_link_.door();
  std::size_t in_flight_;
  Clock::rep run_ = Clock::now().time_since_epoch().count();
  std::size_t asked_ = 0;
};

int make_calls(int argc, char** argv) {
  std::size_t in_flight = 32;
  std::int64_t milliseconds = 1000;
  std::size_t questions = 0;
  std::vector<std::string> kinds;

  CLI::App app{"Calls the daemon of $TIPSTAFF_HOME."};
  app.add_option("--in-flight", in_flight)->check(CLI::PositiveNumber);
  app.add_option("--milliseconds", milliseconds, "For each rate");
  app.add_option("--park", questions, "So many questions for each agent");
  app.add_option("rates", kinds, "Print the calls a second")
      ->check(CLI::IsMember({"empty", "ask"}));
  CLI11_PARSE(app, argc, argv);

  os::Fd empty_server = start_empty_server();
  auto socket =
      os::find_home().and_then([](const os::Home& home) { return rpc::reach_daemon(home, true); });
  if (!socket) throw std::runtime_error{socket.error()};

  Caller caller{std::move(*socket), std::move(empty_server), in_flight};
  for (std::string token; std::getline(std::cin, token);) {
    if (questions > 0) caller.park(token, questions);
    if (!kinds.empty()) caller.print_rates(token, kinds, Duration{milliseconds});
  }
  return 0;
}

}  // namespace
}  // namespace tipstaff

int main(int argc, char** argv) {
  try {
    return tipstaff::make_calls(argc, argv);
  } catch (const std::exception& fault) {
    std::fprintf(stderr, "bench-calls: %s\n", fault.what());
    return 1;
  }
}
