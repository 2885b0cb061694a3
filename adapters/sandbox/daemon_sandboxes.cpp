#include "adapters/sandbox/daemon_sandboxes.hpp"

#include <sys/stat.h>

#include <condition_variable>
#include <deque>
#include <future>
#include <list>
#include <utility>

#include "adapters/os/files.hpp"
#include "adapters/sandbox/berth.hpp"
#include "adapters/sandbox/environment.hpp"
#include "adapters/sandbox/policy_mounts.hpp"
#include "adapters/sandbox/process.hpp"
#include "kernel/base/sha256.hpp"

namespace tipstaff::sandbox {
namespace {

/// How long an idle sandbox keeps its walls. Its files stay either way.
constexpr std::chrono::minutes idle_walls{5};

/// Commands leave folders that are write-protected, or deeper than a path can be long.
void delete_own_tree(const Path& root) {
  std::error_code error;
  std::filesystem::remove_all(root, error);
  const auto output = memory_file("");
  if (!error || !output) return;

  const std::vector streams(3, output->get());
  std::ignore = spawn({"/bin/chmod", "-R", "u+rwX", "--", root}, streams).map(wait_for);
  std::ignore = spawn({"/bin/rm", "-rf", "--", root}, streams).map(wait_for);
}

/// What one sandbox's threads share. The last of them deletes its files.
class Grounds {
 public:
  explicit Grounds(OwnFolders folders) : folders_{std::move(folders)} {}
  Grounds(const Grounds&) = delete;
  Grounds& operator=(const Grounds&) = delete;
  ~Grounds() { delete_own_tree(folders_.root); }

  [[nodiscard]] const OwnFolders& folders() const { return folders_; }

  /// False when no thread is idle to take it.
  bool hand_to_idle(const std::shared_ptr<JobLine>& line) {
    const std::scoped_lock lock{mutex_};
    std::erase_if(lines_, [](const std::weak_ptr<JobLine>& weak) { return weak.expired(); });
    lines_.push_back(line);
    if (!idle_ || next_) return false;
    next_ = line;
    changed_.notify_all();
    return true;
  }

  /// One thread at a time may be idle.
  bool become_idle() {
    const std::scoped_lock lock{mutex_};
    return !closed_ && !std::exchange(idle_, true);
  }

  /// For the idle thread. Null when it is to end.
  std::shared_ptr<JobLine> await_next() {
    std::unique_lock lock{mutex_};
    changed_.wait_for(lock, idle_walls, [this] { return next_ || closed_; });
    idle_ = false;
    return std::exchange(next_, {});
  }

  void close(const std::string& why) {
    const std::scoped_lock lock{mutex_};
    closed_ = true;
    changed_.notify_all();
    for (const std::weak_ptr<JobLine>& weak : lines_) {
      if (const auto line = weak.lock()) line->wish([&](JobWishes& wishes) { wishes.kill = why; });
    }
  }

 private:
  const OwnFolders folders_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::weak_ptr<JobLine>> lines_;
  std::shared_ptr<JobLine> next_;
  bool idle_ = false;
  bool closed_ = false;
};

void report_end(JobLine& line, Exit exit) {
  line.tell([exit = std::move(exit)](const actors::JobEvents& events) { events.ended(exit); });
}

/// Runs that command, and those that find this thread idle afterwards.
void work(Berth& berth, Grounds& grounds, std::shared_ptr<JobLine> line) {
  while (line) {
    Exit exit = berth.run(*line);

    // Idle first, so that the command which follows on this one's end finds it so.
    const bool stays = berth.warm() && grounds.become_idle();
    report_end(*std::exchange(line, {}), std::move(exit));
    if (stays) line = grounds.await_next();
  }
}

class DaemonSandboxes final : public actors::Sandboxes {
 public:
  DaemonSandboxes(actors::Loop& loop, const os::Home& home, const DockerOptions& docker,
                  actors::SkillCheck check_skills)
      : loop_{loop},
        check_skills_{std::move(check_skills)},
        folder_{home.root / "sandboxes"},
        warm_{docker.warm},
        base_{.own = home.root, .host = host_environment(), .docker = {.socket = docker.socket}},
        mount_points_{home.root / "mount-points"} {
    std::error_code none;
    for (const auto& left : std::filesystem::directory_iterator{folder_, none}) {
      std::ignore = aside([path = left.path()] { delete_own_tree(path); });
    }
  }

  ~DaemonSandboxes() override {
    for (const std::weak_ptr<Grounds>& weak : open_) {
      if (const auto grounds = weak.lock()) grounds->close("the daemon stopped");
    }
  }

  Result<std::unique_ptr<actors::Premises>> open(const std::string& provider,
                                                 const std::string& image) override {
    if (const auto chosen = choose_provider(provider, image); !chosen) {
      return failure(chosen.error());
    }

    const auto spares = spares_.find(image);
    if (spares == spares_.end() || spares->second.empty()) {
      return make_grounds().map([this](auto grounds) -> std::unique_ptr<actors::Premises> {
        return std::make_unique<OpenPremises>(*this, std::move(grounds));
      });
    }
    auto taken = std::make_unique<OpenPremises>(*this, std::move(spares->second.front()));
    spares->second.pop_front();
    return taken;
  }

  [[nodiscard]] Result<std::string> host_path(const policy::Policy& policy,
                                              const std::string& written) const override {
    return mount_path(policy, written).map([](const Path& path) { return path.string(); });
  }

 private:
  class OpenPremises final : public actors::Premises {
   public:
    OpenPremises(DaemonSandboxes& all, std::shared_ptr<Grounds> grounds)
        : all_{all}, grounds_{std::move(grounds)} {}
    ~OpenPremises() override {
      grounds_->close("its sandbox was closed");
      std::ignore = all_.aside([last = std::move(grounds_)]() mutable { last.reset(); });
    }

    [[nodiscard]] std::string workspace() const override { return grounds_->folders().workspace(); }
    [[nodiscard]] std::string scratch() const override { return grounds_->folders().scratch(); }

    std::unique_ptr<actors::Job> prepare(actors::JobOrder order,
                                         actors::JobEvents events) override {
      if (!order.command.image.empty() && !std::exchange(used_, true)) {
        // Not before the image is known to work, and not in the way of this command's start.
        events.ready = [this, order, ready = events.ready](std::vector<int> listeners, int door) {
          all_.restock(order, grounds_->folders());
          ready(std::move(listeners), door);
        };
      }
      const auto line = std::make_shared<JobLine>(all_.loop_, std::move(order), std::move(events));
      if (grounds_->hand_to_idle(line)) return line->job();

      const auto begun = all_.aside([&all = all_, held = grounds_, first = line]() mutable {
        const auto last = std::move(held);
        Berth berth{all.base_, last->folders(), all.mount_points_, all.check_skills_};
        work(berth, *last, std::move(first));
      });
      if (!begun) report_end(*line, {Ending::refused, status_never_started, begun.error()});
      return line->job();
    }

   private:
    DaemonSandboxes& all_;
    std::shared_ptr<Grounds> grounds_;
    bool used_ = false;
  };

  Result<std::shared_ptr<Grounds>> make_grounds() {
    constexpr std::size_t name_bytes = 8;
    const OwnFolders own{folder_ / hex(os::random_bytes(name_bytes))};
    if (auto made = os::make_private_folder(own.root); !made) return failure(made.error());
    auto grounds = std::make_shared<Grounds>(own);

    // A container may run as another user. On the host, the private folder keeps others out.
    for (const Path& folder : {own.workspace(), own.scratch(), own.home()}) {
      if (::mkdir(folder.c_str(), S_IRWXU) != 0 || ::chmod(folder.c_str(), ACCESSPERMS) != 0) {
        return os::system_failure("making " + folder.string());
      }
    }
    std::erase_if(open_, [](const std::weak_ptr<Grounds>& weak) { return weak.expired(); });
    open_.push_back(grounds);
    return grounds;
  }

  /// A container's mounts are fixed when it is made, so a warm one comes with the folders of the
  /// sandbox that will take it. It serves if that sandbox's first command is mounted like `order`.
  void restock(const actors::JobOrder& order, const OwnFolders& own) {
    auto& spares = spares_[order.command.image];
    while (spares.size() < warm_) {
      const auto grounds = make_grounds().value_or(nullptr);
      if (!grounds) return;

      actors::JobOrder next = order;
      for (actors::SharedFolder& folder : next.folders) {
        folder.host = translate(folder.host, {{own.root, grounds->folders().root}});
      }
      grounds->become_idle();
      const auto begun = aside([this, held = grounds, next]() mutable {
        const auto last = std::move(held);
        Berth berth{base_, last->folders(), mount_points_, check_skills_};
        berth.warm_for(next);
        work(berth, *last, last->await_next());
      });
      if (!begun) return;
      spares.push_back(grounds);
    }
  }

  /// Does the work on a new thread, which must itself let go of any grounds that it holds.
  Result<void> aside(std::function<void()> task) {
    threads_.remove_if([](const std::future<void>& thread) {
      return thread.wait_for(std::chrono::seconds{0}) == std::future_status::ready;
    });
    try {
      threads_.push_back(std::async(std::launch::async, std::move(task)));
      return {};
    } catch (const std::system_error& fault) {
      return failure(std::string{"the daemon cannot start a thread: "} + fault.what());
    }
  }

  actors::Loop& loop_;
  const actors::SkillCheck check_skills_;
  const Path folder_;
  const unsigned warm_;
  const Spec base_;
  MountPoints mount_points_;
  std::vector<std::weak_ptr<Grounds>> open_;
  /// By image. No command has run in them.
  std::map<std::string, std::deque<std::shared_ptr<Grounds>>> spares_;
  /// Last, so that they are waited for while the rest is still there.
  std::list<std::future<void>> threads_;
};

}  // namespace

std::unique_ptr<actors::Sandboxes> daemon_sandboxes(actors::Loop& loop, const os::Home& home,
                                                    const DockerOptions& docker,
                                                    actors::SkillCheck check_skills) {
  return std::make_unique<DaemonSandboxes>(loop, home, docker, std::move(check_skills));
}

}  // namespace tipstaff::sandbox
