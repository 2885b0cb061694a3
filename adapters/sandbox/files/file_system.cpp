#include "adapters/sandbox/files/file_system.hpp"

#include <array>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "adapters/sandbox/files/admission.hpp"
#include "adapters/sandbox/files/sweep.hpp"
#include "adapters/sandbox/files/tools.hpp"
#include "adapters/sandbox/files/watcher.hpp"

namespace tipstaff::sandbox {
namespace {

/// Does its work in order, on a thread that starts with the first of it.
class FileLane {
 public:
  void add(std::function<void()> work) {
    const std::scoped_lock lock{mutex_};
    queue_.push_back(std::move(work));
    if (!thread_.joinable()) {
      thread_ = std::jthread{[this](const std::stop_token& stop) { run(stop); }};
    }
    filled_.notify_one();
  }

 private:
  void run(const std::stop_token& stop) {
    std::unique_lock lock{mutex_};
    while (filled_.wait(lock, stop, [this] { return !queue_.empty(); }) && !stop.stop_requested()) {
      const std::function<void()> work = std::move(queue_.front());
      queue_.pop_front();
      lock.unlock();
      work();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any filled_;
  std::deque<std::function<void()>> queue_;
  std::jthread thread_;
};

actors::FileReport carry_out(const actors::FileJob& job, const std::string& own) try {
  auto root = ToolRoot::open(job, own);
  if (!root) return {refused(root.error())};
  return root->conclude(
      std::visit([&](const auto& request) { return use_tool(*root, request); }, job.request));
} catch (const std::exception& fault) {
  return {refused(RefusalCode::unavailable, fault.what())};
}

class HostFiles final : public actors::FileSystem {
 public:
  HostFiles(actors::Loop& loop, const os::Home& home) : loop_{loop}, own_{locate(home.root).real} {}

  [[nodiscard]] std::optional<std::string> real_path(const std::string& path) const override {
    const Place place = locate(path);
    if (place.shape == Shape::missing) return std::nullopt;
    return place.real;
  }

  [[nodiscard]] Answer<actors::FileRoot> admit(const policy::Policy& policy, actors::FileRoot root,
                                               const std::string& workspace) const override {
    return admit_root(policy, std::move(root), workspace, own_);
  }

  actors::FileWatch watch(const actors::WatchOrder& order,
                          std::function<void(const actors::Sighting&)> seen) override {
    return watcher_.watch(order, std::move(seen));
  }

  void drain() override { watcher_.drain(); }

  void sweep(actors::SweepOrder order,
             std::function<void(std::vector<std::string>)> found) override {
    sweeps_.add([this, order = std::move(order), found = std::move(found)]() mutable {
      loop_.post([found = std::move(found), paths = sweep_changes(order, own_)]() mutable {
        found(std::move(paths));
      });
    });
  }

  void perform(actors::FileJob job, std::function<void(actors::FileReport)> done) override {
    FileLane& lane = tools_[std::hash<std::string>{}(job.root.folder) % tools_.size()];
    lane.add([this, job = std::move(job), done = std::move(done)]() mutable {
      loop_.post([done = std::move(done), report = carry_out(job, own_)]() mutable {
        done(std::move(report));
      });
    });
  }

 private:
  actors::Loop& loop_;
  std::string own_;
  FileWatcher watcher_;
  FileLane sweeps_;
  std::array<FileLane, 4> tools_;
};

}  // namespace

std::unique_ptr<actors::FileSystem> open_file_system(actors::Loop& loop, const os::Home& home) {
  return std::make_unique<HostFiles>(loop, home);
}

}  // namespace tipstaff::sandbox
