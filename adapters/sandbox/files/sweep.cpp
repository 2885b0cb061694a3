#include "adapters/sandbox/files/sweep.hpp"

#include <algorithm>
#include <cerrno>

#include "adapters/sandbox/files/walk.hpp"
#include "kernel/base/limits.hpp"

namespace tipstaff::sandbox {
namespace {

/// Past either, the folder is reported whole.
constexpr std::size_t most_swept = 2'000'000;
constexpr std::size_t most_changed_bytes = 4 * mebibyte;

bool changed_since(const struct stat& status, Instant since) {
  // Some file systems keep only every other second.
  const std::chrono::seconds seconds{status.st_ctim.tv_sec + (status.st_ctim.tv_nsec == 0 ? 2 : 0)};
  return seconds + std::chrono::nanoseconds{status.st_ctim.tv_nsec} >= since.time_since_epoch();
}

std::vector<std::string> sweep_folder(const actors::SweepOrder& order, const std::string& folder,
                                      const std::string& own) {
  const auto root = os::Root::at(folder);
  if (!root) {
    struct stat status{};
    const bool unchanged = ::stat(folder.c_str(), &status) == 0
                               ? S_ISREG(status.st_mode) && !changed_since(status, order.since)
                               : errno == ENOENT;
    return unchanged ? std::vector<std::string>{} : std::vector{folder};
  }

  std::vector<std::string> found;
  std::size_t swept = 0;
  std::size_t bytes = 0;
  const auto is_over = [&] { return swept > most_swept || bytes > most_changed_bytes; };
  const auto report = [&](const std::string& path) {
    bytes += found.emplace_back(joined(folder, path)).size();
    return Onward::pass;
  };

  const auto visit = [&](const std::string& path, const struct stat& entry,
                         const struct stat& parent) {
    ++swept;
    if (is_over()) return Onward::stop;
    const std::string real = joined(folder, path);
    if (real == own || std::ranges::count(order.known, real) > 0) return Onward::pass;

    const bool changed = changed_since(entry, order.since);
    if (order.files && order.files->contains({entry.st_dev, entry.st_ino})) return report(path);
    if (S_ISREG(entry.st_mode)) return changed ? report(path) : Onward::pass;

    // A move changes the folder and the one that it arrives in, but none of its files.
    const bool maybe_moved =
        S_ISDIR(entry.st_mode) && changed && changed_since(parent, order.since);
    return maybe_moved && !order.files ? report(path) : Onward::enter;
  };
  walk(*root, {visit, [&](const std::string& path, const std::string&) { return report(path); }});
  return is_over() ? std::vector{folder} : found;
}

}  // namespace

std::vector<std::string> sweep_changes(const actors::SweepOrder& order, const std::string& own) {
  std::vector<std::string> found;
  for (const std::string& folder : order.folders) {
    std::ranges::move(sweep_folder(order, folder, own), std::back_inserter(found));
  }
  return found;
}

}  // namespace tipstaff::sandbox
