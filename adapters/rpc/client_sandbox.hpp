// The part of the client that sandbox.capnp specifies.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "adapters/rpc/handles.hpp"

namespace tipstaff::rpc {

class Process : public Handle {
 public:
  explicit Process(std::shared_ptr<Remote> remote);

  /// Returns at once, so that output can be read meanwhile. Only while `input()` is `open`.
  void write(std::string_view data);
  Answer<void> close_input();

  enum class Input : std::uint8_t { open, busy, closed };
  [[nodiscard]] Input input() const;

  /// Waits for output. It gives an empty one as soon as a write has been taken or one of `wake_on`
  /// is readable, and nothing is lost by that.
  Answer<api::Output> read(std::span<const int> wake_on = {});

  Answer<void> signal(int number);
  Answer<void> cancel();

 private:
  struct Calls;
  std::shared_ptr<Calls> calls_;
};

struct BegunProcess {
  api::Begun facts;
  /// Empty when the command was denied.
  std::optional<Process> process;
};

class Sandbox : public Handle {
 public:
  using Handle::Handle;

  Answer<BegunProcess> exec(const api::ExecRequest& request);
  Answer<void> close();
};

class Permit : public Handle {
 public:
  using Handle::Handle;

  Answer<void> report(const Exit& exit, std::uint64_t output_size);
};

struct Permitted {
  api::Ruling ruling;
  /// Empty unless the ruling allows.
  std::optional<Permit> permit;
};

}  // namespace tipstaff::rpc
