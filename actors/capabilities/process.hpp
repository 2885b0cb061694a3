#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "actors/capabilities/exec.hpp"
#include "actors/ports/sandboxes.hpp"

namespace tipstaff::capabilities {

class Sandbox;

/// The status of a command that Tipstaff did not run, or lost.
constexpr int status_not_run = 125;

/// A command of which the daemon is the launcher. schemas/sandbox.capnp specifies it.
class Process : public std::enable_shared_from_this<Process> {
 public:
  /// What it keeps alive.
  struct Holdings {
    std::shared_ptr<Sandbox> sandbox;
    std::shared_ptr<actors::Premises> premises;
    std::shared_ptr<Exec> exec;
  };

  /// `bearer` is its caller's.
  Process(const Bearer& bearer, Holdings holdings, actors::JobOrder order);

  /// Runs the command once it is admitted. `preface` is the start of its input. Dropping the last
  /// copy of the result, on any thread, cancels it.
  std::shared_ptr<Process> begin(std::string preface);

  void write(std::string data, Then<void> then);
  void close_input(const Then<void>& then);
  /// A call that is still waiting gets an empty output.
  void read(Then<api::Output> then);
  void signal(int number, const Then<void>& then);
  void cancel(const Then<void>& then);

  /// `why` completes "the command was killed: ".
  void kill(const std::string& why);

  /// No process of it is left, and none will start.
  [[nodiscard]] bool over() const { return over_; }

 private:
  struct Writing {
    std::string data;
    Then<void> then;
  };

  [[nodiscard]] Stream stream() const;
  void listen();
  void take_news(const api::News& news);
  void prepare();
  void withdraw_skill(const std::string& folder);
  void start(std::vector<int> listeners, int door);
  void feed();
  void take_written(bool taken);
  void refuse_writings();
  void notice(std::string words);
  void offer_output();
  void conclude(Exit exit);

  Bearer bearer_;
  Holdings holdings_;
  actors::JobOrder order_;

  actors::Subscription admission_;
  actors::Subscription door_;
  std::unique_ptr<actors::Job> job_;
  bool started_ = false;
  bool over_ = false;
  /// Why it will not start, once that is known.
  std::string obstacle_;

  std::deque<Writing> writings_;
  bool feeding_ = false;
  bool input_closed_ = false;

  api::Output unread_;
  Then<api::Output> reader_;
};

}  // namespace tipstaff::capabilities
