// A whole command in one call, for adapters that have no use for streams.
#include <algorithm>

#include "actors/capabilities/process.hpp"
#include "actors/capabilities/sandbox.hpp"

namespace tipstaff::capabilities {
namespace {

constexpr std::size_t collector_piece = mebibyte;
constexpr std::size_t most_collected_notices = 64;

class Collector : public std::enable_shared_from_this<Collector> {
 public:
  Collector(std::string input, std::size_t most_output, Then<Completed> then)
      : input_{std::move(input)}, most_output_{most_output}, then_{std::move(then)} {}

  /// Calls `method` unless the caller has given up by then.
  template <class Value>
  Then<Value> next(void (Collector::*method)(Answer<Value>)) {
    return [weak = weak_from_this(), method](Answer<Value> answer) {
      if (const auto self = weak.lock()) std::invoke(method, *self, std::move(answer));
    };
  }

  void begin(Answer<BegunProcess> begun) {
    if (!begun) return answer(refused(begun.error()));
    completed_.facts = std::move(begun->facts);
    if (!begun->process) {
      completed_.exit = {Ending::refused, status_not_run, completed_.facts.explanation};
      return answer(std::move(completed_));
    }

    process_ = std::move(begun->process);
    feed({});
    process_->read(next(&Collector::take));
  }

 private:
  void feed(Answer<void> written) {
    if (!written || !process_) return;
    if (fed_ == input_.size()) return process_->close_input([](const Answer<void>&) {});

    std::string piece = input_.substr(fed_, collector_piece);
    fed_ += piece.size();
    process_->write(std::move(piece), next(&Collector::feed));
  }

  void take(Answer<api::Output> output) {
    if (!output) return answer(refused(output.error()));
    keep(completed_.out, output->out);
    keep(completed_.err, output->err);
    for (std::string& notice : output->notices) {
      if (completed_.notices.size() == most_collected_notices) break;
      completed_.notices.push_back(std::move(notice));
    }

    if (!output->exit) return process_->read(next(&Collector::take));
    completed_.exit = std::move(*output->exit);
    answer(std::move(completed_));
  }

  void keep(std::string& kept, const std::string& more) {
    const std::size_t room = most_output_ - kept.size();
    kept.append(more, 0, room);
    completed_.truncated = completed_.truncated || more.size() > room;
  }

  void answer(Answer<Completed> completed) {
    process_.reset();
    std::exchange(then_, {})(std::move(completed));
  }

  std::string input_;
  std::size_t fed_ = 0;
  std::size_t most_output_;
  Then<Completed> then_;
  std::shared_ptr<Process> process_;
  Completed completed_;
};

}  // namespace

actors::Subscription Sandbox::run(api::ExecRequest request, std::string input,
                                  std::size_t most_output, Then<Completed> then) {
  const auto collector =
      std::make_shared<Collector>(std::move(input), most_output, std::move(then));
  exec(std::move(request), collector->next(&Collector::begin));
  return collector;
}

}  // namespace tipstaff::capabilities
