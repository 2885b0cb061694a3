#include "adapters/sandbox/mount_plan.hpp"

#include <array>

#include "tests/support/catch.hpp"

namespace tipstaff::sandbox {
namespace {

using test::contains;

Place folder(const Path& path, std::vector<Link> links = {}) {
  return {.real = path, .shape = Shape::folder, .links = std::move(links)};
}

Place file(const Path& path, std::vector<Link> links = {}) {
  return {.real = path, .shape = Shape::file, .links = std::move(links)};
}

Layout ordinary_layout() {
  return {.system = {folder("/usr"), folder("/usr/bin", {{"/bin", "usr/bin"}}), {.real = "/opt"}},
          .workspace = folder("/home/u/app"),
          .homes = {folder("/home/u")},
          .own = {folder("/home/u/.state")}};
}

/// One line for each mount, or the refusal.
std::string planned(const Layout& layout) {
  constexpr std::array names{"system", "read", "write", "home",      "scratch", "cover",
                             "cover",  "link", "file",  "processes", "devices"};
  const auto plan = plan_mounts(layout);
  if (!plan) return plan.error();

  std::string lines;
  for (const Mount& mount : plan->mounts) {
    lines.append(names.at(static_cast<std::size_t>(mount.type))).append(" ");
    lines.append(mount.at).append("\n");
  }
  for (const Path& link : plan->pinned_links) {
    lines.append("pin ").append(link).append("\n");
  }
  return lines;
}

TEST_CASE("A moved share takes its protections along, and keeps them where it still shows") {
  Layout layout = ordinary_layout();
  layout.frozen = {file("/home/u/app/policy.toml")};
  layout.moved = {{"/home/u/app", "/workspace"}};
  CHECK(planned(layout).ends_with("write /workspace\nread /workspace/policy.toml\n"));
  CHECK(planned(layout).find("/home/u/app") == std::string::npos);
  CHECK(plan_mounts(layout).value().mounts.back().host_path() == "/home/u/app/policy.toml");

  layout.workspace = folder("/usr/app");
  layout.masked = {file("/usr/app/socket")};
  layout.moved = {{"/usr/app", "/workspace"}};
  CHECK_THAT(planned(layout), contains("cover /usr/app/socket\n"));
  CHECK_THAT(planned(layout), contains("cover /workspace/socket\n"));
}

TEST_CASE("A sandbox sees the system, its workspace and a home of its own") {
  CHECK(planned(ordinary_layout()) ==
        "link /bin\ndevices /dev\nhome /home/u\nwrite /home/u/app\nprocesses /proc\n"
        "scratch /tmp\nsystem /usr\nscratch /var/tmp\n");
}

TEST_CASE("A workspace that would expose too much is refused with the cause and the fix") {
  const auto [workspace, cause] = GENERATE(table<std::string, std::string>({
      {"/home/u", "your home folder /home/u"},
      {"/home", "your home folder /home/u"},
      {"/", "your home folder /home/u"},
      {"/usr", "a system folder"},
      {"/sys/fs", "a system folder"},
      {"/proc/1", "processes, devices or sockets"},
      {"/run", "processes, devices or sockets"},
      {"/home/u/.state/keys", "Tipstaff's own folder"},
  }));
  Layout layout = ordinary_layout();
  layout.workspace = folder(workspace);

  CHECK_THAT(planned(layout), contains(cause) && contains("--workspace"));
}

TEST_CASE("A folder whose name only begins like the home's is an ordinary workspace") {
  Layout layout = ordinary_layout();
  layout.homes = {folder("/home/user")};
  layout.workspace = folder("/home/use");

  CHECK_THAT(planned(layout), contains("write /home/use\n"));
}

TEST_CASE("Tipstaff's folder is covered in whatever is shared") {
  Layout layout = ordinary_layout();
  layout.read = {folder("/srv")};
  layout.own = {folder("/srv/state"), folder("/home/u/app/state"), folder("/elsewhere")};

  CHECK_THAT(planned(layout), contains("cover /srv/state\n") &&
                                  contains("cover /home/u/app/state\n") && !contains("/elsewhere"));
}

TEST_CASE("Sharing the folder above the home does not expose it") {
  Layout layout = ordinary_layout();
  layout.homes.push_back(folder("/home/account"));
  layout.read = {folder("/home")};

  CHECK_THAT(planned(layout), contains("read /home\ncover /home/account\nhome /home/u\n"));
}

TEST_CASE("A policy may share the home for reading, but not for writing") {
  Layout layout = ordinary_layout();
  layout.read = {folder("/home/u")};
  CHECK_THAT(planned(layout), contains("read /home/u\ncover /home/u/.state\n") &&
                                  contains("home /run/tipstaff/home\n"));

  layout.write = layout.read;
  CHECK_THAT(planned(layout), contains("cannot be shared") && contains("`write`"));
}

TEST_CASE("A frozen file is read-only, and the folders above it are pinned under a second copy") {
  Layout layout = ordinary_layout();
  layout.frozen = {file("/home/u/app/a/b/policy.toml")};

  CHECK_THAT(planned(layout),
             contains("write /home/u/app\nscratch /home/u/app/a/b\nscratch /home/u/app/a\n"
                      "write /home/u/app\nread /home/u/app/a/b/policy.toml\n"));
}

TEST_CASE("Freezing a file does not make it visible, but pins the link that leads to it") {
  Layout layout = ordinary_layout();
  layout.frozen = {file("/home/u/policy.toml", {{"/home/u/app/policy.toml", "../policy.toml"}})};

  CHECK_THAT(planned(layout),
             !contains("/home/u/policy.toml") && contains("pin /home/u/app/policy.toml\n"));
}

TEST_CASE("A shared path may not leave the workspace through a link that a sandbox can change") {
  Layout layout = ordinary_layout();
  layout.read = {folder("/home/u/.ssh", {{"/home/u/app/vendor", "../.ssh"}})};

  CHECK_THAT(planned(layout), contains("through /home/u/app/vendor"));
}

TEST_CASE("A socket is covered unless the policy names exactly it") {
  Layout layout = ordinary_layout();
  layout.read = {folder("/srv"), file("/srv/named.sock")};
  layout.masked = {file("/srv/named.sock"), file("/srv/other.sock")};

  CHECK_THAT(planned(layout), contains("read /srv/named.sock\ncover /srv/other.sock\n"));
}

TEST_CASE("A toolchain never exposes a home, nor makes a writable folder read-only") {
  Layout layout = ordinary_layout();
  layout.toolchains = {folder("/home"), folder("/home/u"), folder("/home/u/.state/bin"),
                       folder("/home/u/app/bin"), folder("/usr/local/bin")};
  CHECK(planned(layout) == planned(ordinary_layout()));

  layout.toolchains = {folder("/home/u/.cargo/bin")};
  layout.read = {folder("/home")};
  CHECK_THAT(planned(layout), contains("home /home/u\nread /home/u/.cargo/bin\n"));
}

TEST_CASE("The folders on the way to a mount in a kept home are pinned") {
  Layout layout = ordinary_layout();
  layout.kept_home = "/home/u/.state/homes/a";
  layout.workspace = folder("/home/u/src/app");

  CHECK_THAT(planned(layout),
             contains("home /home/u\nscratch /home/u/src\nhome /home/u\nwrite /home/u/src/app\n"));
}

TEST_CASE("A substitute needs no new file on the host") {
  Layout layout = ordinary_layout();
  layout.substitutes = {{.place = file("/usr/roots")},
                        {.place = {.real = "/usr/absent"}},
                        {.place = {.real = "/run/resolv.conf"}}};

  CHECK_THAT(planned(layout), contains("file /usr/roots\n") && !contains("absent") &&
                                  contains("file /run/resolv.conf\n"));
}

}  // namespace
}  // namespace tipstaff::sandbox
