#include "adapters/sandbox/place.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <deque>
#include <string_view>

namespace tipstaff::sandbox {

Place locate(const Path& path) {
  constexpr std::size_t most_links = 40;

  Place place{.real = "/", .shape = Shape::folder};
  std::deque<Path> ahead{path.begin(), path.end()};
  while (!ahead.empty()) {
    const Path name = std::move(ahead.front());
    ahead.pop_front();
    if (name.empty() || name == ".") continue;

    Path next = name == ".." ? place.real.parent_path() : place.real / name;
    struct stat status{};
    if (::lstat(next.c_str(), &status) != 0 || place.links.size() > most_links) {
      const bool shut_out = errno == EACCES && place.shape == Shape::folder;
      if (shut_out && ::lstat(place.real.c_str(), &status) == 0 && status.st_uid == ::geteuid()) {
        place.locked = place.real;
      }
      place.shape = Shape::missing;
    } else if (S_ISLNK(status.st_mode)) {
      std::error_code vanished;
      const Path target = std::filesystem::read_symlink(next, vanished);
      ahead.insert(ahead.begin(), target.begin(), target.end());
      place.links.push_back({.at = next, .target = target});
      continue;
    } else {
      place.shape = S_ISDIR(status.st_mode) ? Shape::folder : Shape::file;
    }
    place.real = std::move(next);
  }
  return place;
}

bool within(const Path& path, const Path& folder) {
  const std::string_view inner = path.native();
  const std::string_view outer = folder.native();
  if (outer.empty() || !inner.starts_with(outer)) return false;
  return inner.size() == outer.size() || outer.back() == '/' || inner[outer.size()] == '/';
}

Path translate(const Path& path, const Moves& moves) {
  Path translated = path;
  // A folder sorts before what it holds.
  for (const auto& [from, to] : moves) {
    if (within(path, from)) translated = path == from ? to : to / path.lexically_relative(from);
  }
  return translated;
}

}  // namespace tipstaff::sandbox
