// The real proxy and actors on a thread of their own, with plain blocking sockets on both sides.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "adapters/http/proxy.hpp"
#include "adapters/os/fd.hpp"
#include "tests/actors/fakes.hpp"

namespace tipstaff::test {

/// One end of a connection. A wait of half a minute fails the test.
struct Wire {
  void send(std::string_view bytes) const;

  /// Everything up to and including `ending`.
  [[nodiscard]] std::string until(std::string_view ending) const;
  [[nodiscard]] std::string head() const { return until("\r\n\r\n"); }
  [[nodiscard]] std::string until_closed() const;

  os::Fd socket;
};

struct Listener {
  Listener();

  [[nodiscard]] Wire accept() const;
  [[nodiscard]] Wire connect() const;
  [[nodiscard]] bool has_caller() const;

  os::Fd socket;
  std::uint16_t port = 0;
};

/// Removed with all that is in it.
struct ScratchFolder {
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::filesystem::path path;
};

/// One session, under a policy in which `origin` is http://origin.test.
class Rig {
 public:
  explicit Rig(std::string_view rule = "action = 'allow'", http::ProxyOptions options = {});
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  ~Rig();

  [[nodiscard]] Wire client() const { return entrance_.connect(); }

  /// A head for the origin. `fields` are whole lines.
  [[nodiscard]] std::string request(std::string_view method, std::string_view path,
                                    std::string_view fields = "") const;

  /// To the port for agents' own processes.
  [[nodiscard]] Wire visitor() const;

  /// Gives the gate an input, and returns once that is recorded.
  void tell(gate::Input input);
  void tell(registry::Input input);

  /// Replaces the policy. `rule` is the rest of the one rule for the origin.
  void apply(std::string_view rule, bool allow_private = true);

  /// Runs on the loop's thread, and waits for it.
  void on_loop(const std::function<void()>& work);

  /// Waits for a record that `wanted` picks.
  void await(const std::function<bool(const Record&)>& wanted);

  /// Waits for the first such input to the gate.
  template <class Wanted>
  Wanted recorded() {
    Wanted found;
    await([&found](const Record& record) {
      const auto* input = std::get_if<gate::Input>(&record.input);
      const auto* wanted = input != nullptr ? std::get_if<Wanted>(input) : nullptr;
      if (wanted != nullptr) found = *wanted;
      return wanted != nullptr;
    });
    return found;
  }

  const AgentName agent{"tester"};
  const SessionId session{"s1"};
  Listener origin;
  MemoryLog log;
  std::unique_ptr<http::Proxy> proxy;
  actors::Subscription serving;

 private:
  void submit(const Stream& stream, Input input);

  ScratchFolder keys_;
  Listener entrance_;
  io::Loop loop_;
  std::unique_ptr<actors::Runtime> runtime_;
  std::thread thread_;
};

inline bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace tipstaff::test
