#include "adapters/sandbox/files/watcher.hpp"

#include <fmt/core.h>
#include <sys/inotify.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <deque>

#include "adapters/os/files.hpp"
#include "adapters/sandbox/place.hpp"

namespace tipstaff::sandbox {
namespace {

using actors::Sighting;

constexpr std::size_t most_watched = 20'000;
/// The loop does its other work between these.
constexpr std::size_t paths_in_a_slice = 200;

// A link changes the count of a file's names, which is an attribute. Reads matter for a file that
// was open before the watch began, such as the command's input.
constexpr std::uint32_t file_events = IN_OPEN | IN_ACCESS | IN_ATTRIB | IN_MOVE_SELF;
constexpr std::uint32_t arrival_events = IN_CREATE | IN_MOVED_TO;

Sighting sighting_of(std::uint32_t events, const std::string& path) {
  using enum Sighting::What;
  if ((events & (IN_OPEN | IN_ACCESS)) != 0) return {read, path};
  if ((events & IN_MOVE_SELF) != 0) return {moved, path};
  if ((events & arrival_events) != 0) return {appeared, path};
  return {changed, path};
}

}  // namespace

class FileWatcher::Watch {
 public:
  Watch(FileWatcher& watcher, const std::vector<std::string>& folders,
        std::function<void(const Sighting&)> seen)
      : watcher_{watcher}, folders_{folders.begin(), folders.end()}, seen_{std::move(seen)} {}
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;

  ~Watch() {
    for (const auto& entry : entries_) {
      const int descriptor = entry->first;
      watcher_.interests_.erase(entry);
      if (!watcher_.interests_.contains(descriptor)) {
        ::inotify_rm_watch(watcher_.queue_.get(), descriptor);
      }
    }
  }

  Result<void> begin(const actors::WatchOrder& order) {
    // The daemon may have another view of the files than the launcher, or fewer rights.
    for (const Path& folder : folders_) {
      if (::access(folder.c_str(), F_OK) != 0) return cannot_watch(folder);
    }
    for (const auto* paths : {&order.named, &order.marked}) {
      for (const std::string& path : *paths) {
        ahead_.emplace_back(path, paths == &order.named);
      }
    }
    return {};
  }

  /// Each file is watched from the moment that it is covered, whatever is still to come.
  static actors::FileWatch extend(const std::shared_ptr<Watch>& watch) {
    for (std::size_t done = 0; !watch->ahead_.empty(); ++done, watch->ahead_.pop_front()) {
      if (done == paths_in_a_slice) {
        return {.subscription = watch, .rest = [watch] { return extend(watch); }};
      }
      const auto& [path, awaited] = watch->ahead_.front();
      if (const auto covered = watch->cover(path, awaited); !covered) {
        watch->report({Sighting::What::doubt, covered.error()});
        return {};
      }
    }
    return {watch, std::move(watch->files_)};
  }

  void report(const Sighting& sighting) {
    if (seen_) std::exchange(seen_, {})(sighting);
  }

 private:
  static tl::unexpected<std::string> cannot_watch(const Path& path) {
    if (errno == ENOSPC) return failure("fs.inotify.max_user_watches is used up");
    return os::system_failure("cannot watch " + path.string());
  }

  static tl::unexpected<std::string> too_many() {
    return failure(fmt::format("more than {} files would have to be watched", most_watched));
  }

  Result<void> add(const Path& at, std::uint32_t events, const Path& guarded,
                   std::string entry = {}) {
    if (entries_.size() >= most_watched) return too_many();
    const int descriptor = ::inotify_add_watch(watcher_.queue_.get(), at.c_str(),
                                               events | IN_MASK_ADD | IN_DONT_FOLLOW);
    if (descriptor < 0) return cannot_watch(at);
    entries_.push_back(
        watcher_.interests_.emplace(descriptor, Interest{this, events, guarded, std::move(entry)}));
    return {};
  }

  Result<void> cover(const Path& path, bool awaited) {
    const Place place = locate(path);
    struct stat status{};
    const bool exists = ::stat(path.c_str(), &status) == 0;
    if (!exists && errno != ENOENT && errno != ENOTDIR) return cannot_watch(path);
    if (!exists && !awaited) return {};

    for (const Link& link : place.links) {
      auto held = add(link.at, IN_ATTRIB | IN_MOVE_SELF, path).and_then([&] {
        return cover_way(link.at.parent_path(), path);
      });
      if (!held) return held;
    }
    if (!exists) return await(place.real, path);

    if (auto way = cover_way(place.real.parent_path(), path); !way) return way;
    if (!files_.insert({status.st_dev, status.st_ino}).second) return {};
    return S_ISDIR(status.st_mode) ? cover_folder(place.real, path)
                                   : add(place.real, file_events, path);
  }

  /// Moving a folder on the way would take the file away from its private name.
  Result<void> cover_way(Path folder, const Path& guarded) {
    const auto holds = [&](const Path& shared) {
      return folder != shared && within(folder, shared);
    };
    for (; std::ranges::any_of(folders_, holds) && ways_.insert(folder).second;
         folder = folder.parent_path()) {
      if (auto added = add(folder, IN_MOVE_SELF, guarded); !added) return added;
    }
    return {};
  }

  /// What arrives could be read before it had a watch of its own, so its arrival counts.
  Result<void> cover_folder(const Path& real, const Path& guarded) {
    if (auto added = add(real, arrival_events | IN_MOVE_SELF, guarded); !added) return added;

    std::error_code error;
    for (std::filesystem::directory_iterator entry{real, error}, end; !error && entry != end;
         entry.increment(error)) {
      if (ahead_.size() > 2 * most_watched) return too_many();
      ahead_.emplace_back(guarded / entry->path().filename(), true);
    }
    if (error) return failure(fmt::format("cannot list {}: {}", real.string(), error.message()));
    return {};
  }

  Result<void> await(Path missing, const Path& guarded) {
    std::error_code absent;
    while (!std::filesystem::is_directory(missing.parent_path(), absent)) {
      missing = missing.parent_path();
    }
    return add(missing.parent_path(), arrival_events, guarded, missing.filename()).and_then([&] {
      const bool came = std::filesystem::exists(guarded, absent);
      return came ? failure(guarded.string() + " has just appeared")
                  : cover_way(missing.parent_path(), guarded);
    });
  }

  FileWatcher& watcher_;
  std::vector<Path> folders_;
  std::function<void(const Sighting&)> seen_;
  std::vector<std::multimap<int, Interest>::iterator> entries_;
  /// Paths yet to be covered, and whether each is watched for if it is missing.
  std::deque<std::pair<Path, bool>> ahead_;
  std::set<Path> ways_;
  std::set<actors::FileId> files_;
};

actors::FileWatch FileWatcher::watch(const actors::WatchOrder& order,
                                     std::function<void(const Sighting&)> seen) {
  const auto watch = std::make_shared<Watch>(*this, order.folders, std::move(seen));
  if (!queue_) queue_.reset(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  const auto begun = queue_ ? watch->begin(order) : os::system_failure("cannot use inotify");
  if (begun) return Watch::extend(watch);

  watch->report({Sighting::What::doubt, begun.error()});
  return {};
}

void FileWatcher::drain() {
  std::array<char, 16 * 1024> buffer;
  while (queue_) {
    const ssize_t count = TEMP_FAILURE_RETRY(::read(queue_.get(), buffer.data(), buffer.size()));
    if (count < 0 && errno == EAGAIN) return;
    if (count <= 0) return doubt_all(os::system_failure("cannot read file events").value());

    for (const char* at = buffer.data(); at < buffer.data() + count;) {
      inotify_event event{};
      std::memcpy(&event, at, sizeof event);
      at += sizeof event;
      if ((event.mask & IN_Q_OVERFLOW) != 0) doubt_all("the queue of file events overflowed");
      dispatch(event.wd, event.mask, {at, ::strnlen(at, event.len)});
      at += event.len;
    }
  }
}

void FileWatcher::dispatch(int descriptor, std::uint32_t events, std::string_view entry) {
  const auto [first, last] = interests_.equal_range(descriptor);
  for (auto at = first; at != last; ++at) {
    const Interest& interest = at->second;
    const bool ended = (events & (IN_IGNORED | IN_UNMOUNT)) != 0;
    const bool named = interest.entry.empty() || interest.entry == entry;
    if (!ended && (!named || (events & interest.events) == 0)) continue;

    const bool inside = interest.entry.empty() && !entry.empty();
    interest.watch->report(
        sighting_of(events, inside ? fmt::format("{}/{}", interest.path, entry) : interest.path));
  }
}

void FileWatcher::doubt_all(const std::string& cause) {
  for (const auto& [descriptor, interest] : interests_) {
    interest.watch->report({Sighting::What::doubt, cause});
  }
}

}  // namespace tipstaff::sandbox
