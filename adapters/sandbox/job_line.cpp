#include "adapters/sandbox/job_line.hpp"

#include <sys/eventfd.h>

#include <algorithm>
#include <utility>

namespace tipstaff::sandbox {

class JobLine::LoopEnd final : public actors::Job {
 public:
  explicit LoopEnd(std::shared_ptr<JobLine> line) : line_{std::move(line)} {}
  ~LoopEnd() override {
    line_->events_.reset();
    kill("nobody waits for it");
  }

  void start() override {
    line_->wish([](JobWishes& wishes) { wishes.start = true; });
  }

  void write(std::string data) override {
    line_->wish([&](JobWishes& wishes) { wishes.input = std::move(data); });
  }

  void close_input() override {
    line_->wish([](JobWishes& wishes) { wishes.close_input = true; });
  }

  void want_output() override {
    line_->wish([](JobWishes& wishes) { wishes.want_output = true; });
  }

  void signal(int number) override {
    line_->wish([number](JobWishes& wishes) {
      if (std::ranges::count(wishes.signals, number) == 0) wishes.signals.push_back(number);
    });
  }

  void kill(std::string why) override {
    line_->wish([&](JobWishes& wishes) {
      if (!wishes.kill) wishes.kill = std::move(why);
    });
  }

 private:
  std::shared_ptr<JobLine> line_;
};

JobLine::JobLine(actors::Loop& loop, actors::JobOrder order, actors::JobEvents events)
    : loop_{loop},
      order_{std::move(order)},
      events_{std::make_shared<actors::JobEvents>(std::move(events))},
      wake_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)} {}

std::unique_ptr<actors::Job> JobLine::job() {
  return std::make_unique<LoopEnd>(shared_from_this());
}

void JobLine::wish(const std::function<void(JobWishes&)>& change) {
  const std::scoped_lock lock{mutex_};
  change(wishes_);
  ::eventfd_write(wake_.get(), 1);
}

JobWishes JobLine::take() {
  const std::scoped_lock lock{mutex_};
  eventfd_t count = 0;
  ::eventfd_read(wake_.get(), &count);
  return std::exchange(wishes_, {});
}

void JobLine::tell(std::function<void(const actors::JobEvents&)> event) {
  loop_.post([self = shared_from_this(), event = std::move(event)] {
    // An event may drop the job, and with it the handler that is running.
    if (const auto events = self->events_) event(*events);
  });
}

}  // namespace tipstaff::sandbox
