#include "adapters/sandbox/files/walk.hpp"

namespace tipstaff::sandbox {
namespace {

/// False once the walk is to stop. The longest path that Linux opens bounds the depth.
bool walk_folder(const os::Root& root, const Walker& walker, const std::string& folder,
                 const struct stat& status) {
  const auto entries = root.list(folder);
  if (!entries) return walker.fail(folder, entries.error()) != Onward::stop;

  for (const os::FolderEntry& entry : *entries) {
    const std::string path = joined(folder, entry.name);
    const Onward onward = walker.visit(path, entry.status, status);
    if (onward == Onward::stop) return false;
    if (onward == Onward::pass || !S_ISDIR(entry.status.st_mode)) continue;
    if (!walk_folder(root, walker, path, entry.status)) return false;
  }
  return true;
}

}  // namespace

void walk(const os::Root& root, const Walker& walker) {
  struct stat status{};
  ::fstat(root.descriptor(), &status);
  walk_folder(root, walker, ".", status);
}

std::string joined(const std::string& folder, const std::string& path) {
  if (folder == ".") return path;
  if (path == ".") return folder;
  return folder + (folder.ends_with('/') ? "" : "/") + path;
}

}  // namespace tipstaff::sandbox
