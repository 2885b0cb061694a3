#include "adapters/skills/folders.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

#include "adapters/os/beneath.hpp"
#include "adapters/os/files.hpp"

namespace tipstaff::skills {
namespace {

/// Calls `visit` with each folder and its entries, and goes below those for which it says true.
template <class Visit>
Result<void> walk_folders(const Path& top, const Visit& visit) {
  const auto root = os::Root::at(top);
  if (!root) return failure(root.error());

  for (std::vector<Path> waiting{"."}; !waiting.empty();) {
    const Path folder = std::move(waiting.back());
    waiting.pop_back();
    const auto entries = root->list(folder.native());
    if (!entries) return failure(entries.error());
    if (!visit(folder, *entries)) continue;

    for (const os::FolderEntry& entry : *entries) {
      if (S_ISDIR(entry.status.st_mode) && (entry.name != ".git" || folder != ".")) {
        waiting.push_back((folder / entry.name).lexically_normal());
      }
    }
  }
  return {};
}

Result<skill::File> read_entry(const os::Root& root, const std::string& path, std::size_t room,
                               const Limits& limits) {
  const auto entry = root.open(path, O_PATH | O_NOFOLLOW);
  if (!entry) return failure(entry.error());

  std::array<char, PATH_MAX> target{};
  if (const auto size = ::readlinkat(entry->get(), "", target.data(), target.size()); size > 0) {
    return skill::File{path, {target.data(), static_cast<std::size_t>(size)}, true};
  }
  struct stat status{};
  if (::fstat(entry->get(), &status) == 0 && static_cast<std::size_t>(status.st_size) > room) {
    return failure(fmt::format("the skill is over the limit of {:g} MiB (limits.package_size)",
                               static_cast<double>(limits.package_size) / mebibyte));
  }
  return root.read(path, room).map([&](std::string content) {
    return skill::File{path, std::move(content)};
  });
}

}  // namespace

Result<std::vector<Path>> find_skill_folders(const Path& top) {
  std::vector<Path> found;
  const auto walked = walk_folders(top, [&](const Path& folder, const auto& entries) {
    const bool is_skill = std::ranges::any_of(entries, skill::is_main_file, &os::FolderEntry::name);
    if (is_skill) found.push_back(folder == "." ? top : top / folder);
    return !is_skill;
  });
  std::ranges::sort(found);
  return walked.map([&] { return std::move(found); });
}

Result<std::vector<skill::File>> read_folder(const Path& folder, const Limits& limits) {
  std::vector<std::string> paths;
  const auto walked = walk_folders(folder, [&](const Path& inner, const auto& entries) {
    for (const os::FolderEntry& entry : entries) {
      if (S_ISDIR(entry.status.st_mode)) continue;
      paths.push_back((inner / entry.name).lexically_normal());
    }
    return paths.size() <= limits.package_files;
  });
  return walked.and_then([&] { return read_files(folder, paths, limits); });
}

Result<std::vector<skill::File>> read_files(const Path& folder,
                                            const std::vector<std::string>& paths,
                                            const Limits& limits) {
  if (paths.size() > limits.package_files) {
    return failure(fmt::format("the skill is over the limit of {} files (limits.package_files)",
                               limits.package_files));
  }
  const auto root = os::Root::at(folder);
  if (!root) return failure(root.error());

  std::vector<skill::File> files;
  std::size_t room = limits.package_size;
  for (const std::string& path : paths) {
    auto file = read_entry(*root, path, room, limits);
    if (!file) return failure(file.error());
    room -= std::min(room, file->content.size());
    files.push_back(std::move(*file));
  }
  return files;
}

}  // namespace tipstaff::skills
