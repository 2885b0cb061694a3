#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "actors/capabilities/answer.hpp"
#include "actors/ports/loop.hpp"
#include "kernel/policy/policy.hpp"
#include "schemas/files.values.hpp"

namespace tipstaff::actors {

/// A file, whatever it is called.
struct FileId {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;

  auto operator<=>(const FileId&) const = default;
};

struct WatchOrder {
  /// Files and folders. One that is missing is watched for.
  std::vector<std::string> named;
  /// The same, but one that is missing is left out.
  std::vector<std::string> marked;
  /// Where the command can see. Moving a folder matters only inside these.
  std::vector<std::string> folders;
};

struct Sighting {
  enum class What : std::uint8_t { read, changed, moved, appeared, doubt };

  What what = What::doubt;
  /// For a doubt, the cause.
  std::string path;
};

struct FileWatch {
  Subscription subscription;
  /// Every file that is watched. Empty when some could not be.
  std::optional<std::set<FileId>> files;
  /// Set while the watch is not whole, since a large one is made in slices. It makes the next, and
  /// gives what takes this one's place.
  std::function<FileWatch()> rest;
};

struct SweepOrder {
  std::vector<std::string> folders;
  Instant since;
  /// Private already, and so not reported.
  std::vector<std::string> known;
  /// The private files as they were before `since`, to find those whose folder was moved. Without
  /// them, any folder that may have been moved is reported.
  std::optional<std::set<FileId>> files;
};

/// A host folder that file tools work in.
struct FileRoot {
  /// Absolute, and free of links.
  std::string folder;
  bool writable = true;
  /// Reading any of it taints. Otherwise only watched files do.
  bool is_private = true;
  /// Where a sandbox sees it. A caller's path may begin with this, or with `folder`.
  std::string seen_at;
  /// What the policy shares read-only inside it.
  std::vector<std::string> read_only;
};

struct FileJob {
  FileRoot root;
  files::Request request;
  /// Never written, like git's hooks and configuration.
  std::vector<std::string> frozen;
  /// The first file of these that is read, under whatever name, is reported.
  std::vector<std::string> private_paths;
  /// Nothing is written, but it is reported as if it had been.
  bool rehearsal = false;
};

/// Paths are the host's, free of links.
struct FileReport {
  Answer<files::Outcome> outcome;
  /// Any private file that the outcome tells of, even as a refusal, and then the path asked for.
  std::vector<std::string> read;
  std::vector<std::string> written;
};

/// The host's files. Called on the loop's thread, where it also calls back.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  /// Where an absolute path leads. Empty when nothing is there.
  [[nodiscard]] virtual std::optional<std::string> real_path(const std::string& path) const = 0;

  /// Takes a root whose folder is as the policy names it, links and all. Refuses one that a sandbox
  /// could not be given, as when an agent has put a link in its place.
  [[nodiscard]] virtual Answer<FileRoot> admit(const policy::Policy& policy, FileRoot root,
                                               const std::string& workspace) const = 0;

  /// `seen` is called once at most, from `drain`, from `rest` or before this returns.
  virtual FileWatch watch(const WatchOrder& order, std::function<void(const Sighting&)> seen) = 0;

  /// Reports every open that has returned by now.
  virtual void drain() = 0;

  /// Finds what has changed. A folder that it cannot search is reported whole.
  virtual void sweep(SweepOrder order, std::function<void(std::vector<std::string>)> found) = 0;

  /// Jobs in one root are done in order.
  virtual void perform(FileJob job, std::function<void(FileReport)> done) = 0;
};

}  // namespace tipstaff::actors
