#include "adapters/sandbox/survey.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <pwd.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <iterator>
#include <memory>
#include <set>
#include <sstream>

#include "adapters/os/files.hpp"
#include "adapters/os/home.hpp"
#include "adapters/sandbox/toolchains.hpp"
#include "adapters/sandbox/trust.hpp"

namespace tipstaff::sandbox {
namespace {

std::vector<Place> locate_all(const std::vector<Path>& paths) {
  std::vector<Place> places;
  places.reserve(paths.size());
  for (const Path& path : paths) {
    places.push_back(locate(path));
  }
  return places;
}

/// $HOME, and the account's home where that differs. Service accounts name folders such as
/// /usr/sbin that are nobody's home, and are told apart by their owner.
std::vector<Place> real_homes() {
  std::vector<Place> homes;
  if (const auto home = os::user_home()) homes.push_back(locate(*home));

  const passwd* account = ::getpwuid(::getuid());
  struct stat status{};
  if (account != nullptr && ::stat(account->pw_dir, &status) == 0 && status.st_uid == ::getuid()) {
    Place home = locate(account->pw_dir);
    if (homes.empty() || homes.front().real != home.real) homes.push_back(std::move(home));
  }

  std::erase_if(homes, [](const Place& home) { return home.real == "/"; });
  return homes;
}

/// A read-only mount does not stop a connection, so sockets in shared folders are covered.
void add_bound_sockets(std::vector<Place>& masked) {
  std::istringstream table{os::read_file("/proc/net/unix").value_or("")};
  std::set<std::string> paths;
  for (std::string row; std::getline(table, row);) {
    const auto path = row.find(" /");
    if (path != std::string::npos && row.find(" @") > path) paths.insert(row.substr(path + 1));
  }

  for (const std::string& path : paths) {
    std::error_code error;
    if (std::filesystem::is_socket(path, error) || error == std::errc::permission_denied) {
      masked.push_back(locate(path));
    }
  }
}

/// Root owns /etc/shadow and the host's keys, and needs no capability to read them.
void add_unpublished_files(const Path& folder, std::vector<Place>& masked) {
  const auto close = [](DIR* open) { ::closedir(open); };
  const std::unique_ptr<DIR, decltype(close)> listing{::opendir(folder.c_str())};
  if (!listing) return;

  while (const dirent* entry = ::readdir(listing.get())) {
    const std::string_view name = entry->d_name;
    if (entry->d_type == DT_LNK || name == "." || name == "..") continue;
    struct stat status{};
    if (::fstatat(::dirfd(listing.get()), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
      continue;

    const bool is_folder = S_ISDIR(status.st_mode);
    if ((status.st_mode & S_IROTH) == 0 && (is_folder || status.st_size > 0)) {
      masked.push_back({.real = folder / name, .shape = is_folder ? Shape::folder : Shape::file});
    } else if (is_folder) {
      add_unpublished_files(folder / name, masked);
    }
  }
}

std::vector<Place> unpublished_settings() {
  std::vector<Place> masked;
  add_unpublished_files("/etc", masked);
  return masked;
}

/// The gate answers for every name but the sandbox's own, so the host's /etc/hosts must not.
void add_name_files(std::vector<Substitute>& substitutes) {
  utsname machine{};
  ::uname(&machine);
  substitutes.push_back({.place = locate("/etc/resolv.conf"), .content = "nameserver 127.0.0.1\n"});
  substitutes.push_back(
      {.place = locate("/etc/hosts"),
       .content = fmt::format("127.0.0.1 localhost {}\n::1 localhost\n", machine.nodename)});
}

}  // namespace

/// These two take as long as all the rest, so they go on beside it.
struct SlowFacts {
  explicit SlowFacts(const Spec& spec)
      : unpublished{::geteuid() == 0 ? std::async(unpublished_settings) : decltype(unpublished){}},
        trust{std::async(trust_files, spec.authority, program_folders(spec.host))} {}

  std::future<std::vector<Place>> unpublished;
  std::future<std::vector<Substitute>> trust;
};

void begin_survey(Spec& spec) {
  spec.slow_facts = std::make_shared<SlowFacts>(spec);
}

Layout survey_host(const Spec& spec) {
  const auto slow = spec.slow_facts ? spec.slow_facts : std::make_shared<SlowFacts>(spec);
  auto& [unpublished, trust] = *slow;

  Layout layout{
      .system = locate_all({"/usr", "/etc", "/opt", "/bin", "/sbin", "/lib", "/lib32", "/lib64",
                            "/libx32", "/nix/store", "/sys/devices/system/cpu"}),
      .workspace = locate(spec.workspace),
      .read = locate_all(spec.read),
      .write = locate_all(spec.write),
      .homes = real_homes(),
      .kept_home =
          spec.home.empty() ? Path{} : locate(spec.home.parent_path()).real / spec.home.filename(),
      .lent = locate_all(spec.lent),
      .frozen = locate_all(spec.frozen),
  };

  layout.masked = locate_all(spec.withheld);
  std::vector<Place> no_toolchains = layout.write;
  no_toolchains.push_back(layout.workspace);
  no_toolchains.insert(no_toolchains.end(), layout.masked.begin(), layout.masked.end());
  layout.toolchains = find_toolchains(spec.host, no_toolchains);

  for (const auto& [host, inside] : spec.moved) {
    layout.moved[locate(host).real] = inside;
  }

  add_name_files(layout.substitutes);
  for (const auto& [path, content] : spec.files) {
    layout.substitutes.push_back({.place = {.real = path}, .content = content});
  }

  if (!spec.own.empty()) layout.own.push_back(locate(spec.own));
  // Another daemon may live in the default place, with a Person key of its own.
  for (const Place& home : layout.homes) {
    layout.own.push_back(locate(home.real / ".local/state/tipstaff"));
  }
  for (const char* program : {"tipstaff", "tipstaffd", "tipstaff-docker", "tipstaff-init",
                              "tipstaff-replay", "tipstaff-screen", "tipstaff-skill"}) {
    layout.frozen.push_back(locate(os::program_folder() / program));
  }

  // Hooks and gateways name these by their paths on the host.
  for (const char* program : {"tipstaff", "tipstaff-mcp-relay"}) {
    layout.read.push_back(locate(os::program_folder() / program));
    layout.frozen.push_back(layout.read.back());
  }

  // `tipstaff` hands over to these. As toolchains they cost no mount where they are shared anyway.
  for (const char* program : {"tipstaff-replay", "tipstaff-screen", "tipstaff-skill"}) {
    layout.toolchains.push_back(locate(os::program_folder() / program));
  }

  add_bound_sockets(layout.masked);
  if (unpublished.valid()) std::ranges::move(unpublished.get(), std::back_inserter(layout.masked));
  std::ranges::move(trust.get(), std::inserter(layout.substitutes, layout.substitutes.begin()));
  return layout;
}

}  // namespace tipstaff::sandbox
