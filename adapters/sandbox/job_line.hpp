// What passes between the loop and the thread that runs one command.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "actors/ports/loop.hpp"
#include "actors/ports/sandboxes.hpp"
#include "adapters/os/fd.hpp"

namespace tipstaff::sandbox {

/// What the loop has asked for since the thread last looked.
struct JobWishes {
  bool start = false;
  std::optional<std::string> input;
  bool close_input = false;
  bool want_output = false;
  std::vector<int> signals;
  std::optional<std::string> kill;
};

class JobLine : public std::enable_shared_from_this<JobLine> {
 public:
  JobLine(actors::Loop& loop, actors::JobOrder order, actors::JobEvents events);

  [[nodiscard]] const actors::JobOrder& order() const { return order_; }

  /// The loop's end. No event is delivered once it is dropped.
  std::unique_ptr<actors::Job> job();

  /// From any thread.
  void wish(const std::function<void(JobWishes&)>& change);

  /// Readable when there are wishes to take. Negative when no more files can be opened.
  [[nodiscard]] int descriptor() const { return wake_.get(); }
  JobWishes take();

  /// Delivers an event on the loop.
  void tell(std::function<void(const actors::JobEvents&)> event);

 private:
  class LoopEnd;

  actors::Loop& loop_;
  const actors::JobOrder order_;
  /// Only for the loop's thread.
  std::shared_ptr<actors::JobEvents> events_;

  os::Fd wake_;
  std::mutex mutex_;
  JobWishes wishes_;
};

}  // namespace tipstaff::sandbox
