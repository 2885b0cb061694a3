// The folder of one file job: what the tools may reach in it, and what they have touched.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "actors/ports/files.hpp"
#include "adapters/os/beneath.hpp"
#include "adapters/sandbox/files/walk.hpp"
#include "adapters/sandbox/git_guard.hpp"
#include "kernel/base/limits.hpp"

namespace tipstaff::sandbox {

/// Of a file or an archive, in either direction.
constexpr std::size_t largest_transfer = 100 * mebibyte;

/// What a path leads to. `path` is from the root, and free of links.
struct Found {
  std::string path;
  struct stat status{};
};

class ToolRoot {
 public:
  /// `own` is Tipstaff's folder, which stays invisible.
  static Answer<ToolRoot> open(const actors::FileJob& job, const std::string& own);

  /// Follows the caller's path, and notes that the result tells of it.
  Answer<Found> find(const std::string& path);

  /// The entry at exactly this path from the root, if there is one.
  [[nodiscard]] std::optional<Found> peek(const std::string& path) const;
  [[nodiscard]] Answer<std::string> link_target(const Found& link) const;

  /// Notes that the result tells of this file's content, and opens it.
  Answer<os::Fd> open_file(const Found& file);

  /// Goes through a folder, with paths from the root. Folders that cannot be listed are a refusal
  /// when `strict`, and are otherwise passed over.
  Answer<void> walk_below(const Found& folder, bool strict,
                          const std::function<Onward(const Found&)>& visit) const;

  /// Where a write to the caller's path would land. It need not exist.
  [[nodiscard]] Answer<std::string> destination(const std::string& path) const;

  /// Refuses what a sandbox could not write either.
  Answer<void> check_writable(const std::string& path);

  /// In a rehearsal these only note the path. Without a mode, a file keeps the one that it has.
  Answer<void> write_file(const std::string& path, std::string_view content,
                          std::optional<mode_t> mode = {});
  Answer<void> make_link(const std::string& path, const std::string& target);
  Answer<void> make_folder(const std::string& path);

  /// Disarms what was planted for git, as after a command.
  actors::FileReport conclude(Answer<files::Outcome> outcome);

 private:
  ToolRoot(const actors::FileJob& job, os::Root following, os::Root exact, std::string real);

  [[nodiscard]] Answer<std::string> relative(std::string_view path) const;
  [[nodiscard]] Answer<Found> resolve(const std::string& safe) const;
  [[nodiscard]] bool is_hidden(const std::string& path) const;
  void learn_private(const std::string& path);
  void note_if_private(const struct stat& status);

  const actors::FileJob* job_;
  os::Root following_;
  /// What is checked and what is then opened are the same path, as no link is followed here.
  os::Root exact_;
  std::string real_;
  std::vector<std::string> hidden_;
  std::optional<GitGuard> git_;
  std::vector<std::string> frozen_;
  std::map<actors::FileId, std::string> private_files_;
  std::vector<std::string> read_;
  std::vector<std::string> written_;
};

/// For a failure of os::Root, by the errno that it left.
tl::unexpected<Refusal> file_refusal(std::string message);

}  // namespace tipstaff::sandbox
