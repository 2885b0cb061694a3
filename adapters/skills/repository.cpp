#include "adapters/skills/repository.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <openssl/evp.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>

#include "adapters/os/fd.hpp"
#include "adapters/os/files.hpp"
#include "adapters/os/spawn.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::skills {
namespace {

// A repository can have a pipe where git expects a file, or a tree that repeats itself.
constexpr std::chrono::seconds patience_with_git{20};
constexpr std::size_t longest_list = 256 * mebibyte;

Result<std::string> read_list(const os::Fd& output) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + patience_with_git;
  std::string list;
  std::string piece(64 * kibibyte, '\0');

  while (list.size() <= longest_list) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    pollfd readable{.fd = output.get(), .events = POLLIN};
    if (left <= 0 || TEMP_FAILURE_RETRY(::poll(&readable, 1, static_cast<int>(left))) == 0) {
      return failure(fmt::format("git gave no answer in {} seconds", patience_with_git.count()));
    }
    const auto size = TEMP_FAILURE_RETRY(::read(output.get(), piece.data(), piece.size()));
    if (size < 0) return os::system_failure("reading git's output");
    if (size == 0) return list;
    list.append(piece, 0, static_cast<std::size_t>(size));
  }
  return failure(fmt::format("git's list is over {} MiB", longest_list / mebibyte));
}

std::string complaint_in(const os::Fd& errors) {
  std::string said(kibibyte, '\0');
  said.resize(std::max<ssize_t>(::pread(errors.get(), said.data(), said.size(), 0), 0));
  return "git says: " + text::printable(said.substr(0, said.find('\n')));
}

/// The entries of a list that git ends with NULs.
Result<std::vector<std::string>> ask_git(const Path& workspace,
                                         const std::vector<std::string>& question) {
  std::array<int, 2> ends{};
  const os::Fd errors{::memfd_create("errors", MFD_CLOEXEC)};
  if (!errors || ::pipe2(ends.data(), O_CLOEXEC) != 0) {
    return os::system_failure("making room for git's output");
  }
  const os::Fd answer{ends[0]};
  os::Fd output{ends[1]};

  os::Program git{.arguments = {"git", "-C", workspace, "--no-replace-objects", "-c",
                                "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"},
                  .environment = os::own_environment(),
                  .output = output.get(),
                  .errors = errors.get()};
  git.arguments.insert(git.arguments.end(), question.begin(), question.end());
  // A git hook that syncs has these set for another folder.
  std::erase_if(git.environment, [](const std::string& variable) {
    return variable.starts_with("GIT_") && !variable.starts_with("GIT_CONFIG");
  });
  git.environment.emplace_back("GIT_ALLOW_PROTOCOL=none");

  const auto started = os::spawn(std::move(git));
  if (!started) return failure(started.error());
  output = os::Fd{};
  const auto listed = read_list(answer);
  if (!listed) ::kill(*started, SIGKILL);

  int status = 0;
  if (TEMP_FAILURE_RETRY(::waitpid(*started, &status, 0)) < 0) {
    return os::system_failure("waiting for git");
  }
  if (!listed || status != 0) {
    return failure(fmt::format("cannot list what is committed in {}: {}", workspace.string(),
                               listed ? complaint_in(errors) : listed.error()));
  }

  return listed.map([](std::string_view list) {
    std::vector<std::string> entries;
    for (auto end = list.find('\0'); end != std::string_view::npos; end = list.find('\0')) {
      entries.emplace_back(list.substr(0, end));
      list.remove_prefix(end + 1);
    }
    return entries;
  });
}

bool has_object_id(std::string_view content, std::string_view id) {
  constexpr std::size_t sha1_size = 20;
  const std::string object = fmt::format("blob {}{}{}", content.size(), '\0', content);
  if (id.size() != 2 * sha1_size) return hex(sha256(object)) == id;

  std::array<char, sha1_size> sum{};
  EVP_Digest(object.data(), object.size(), reinterpret_cast<unsigned char*>(sum.data()), nullptr,
             EVP_sha1(), nullptr);
  return hex({sum.data(), sum.size()}) == id;
}

/// A checkout may have turned line ends into CRLF.
bool is_as_committed(const skill::File& file, std::string_view id) {
  if (has_object_id(file.content, id)) return true;
  std::string plain = file.content;
  std::erase(plain, '\r');
  return has_object_id(plain, id);
}

tl::unexpected<std::string> uncommitted(std::string_view path) {
  return failure(text::printable(path) + " has changes that are not committed");
}

}  // namespace

Result<Repository> Repository::read(const Path& workspace) {
  const auto tree = ask_git(workspace, {"ls-tree", "-r", "-z", "HEAD"});
  if (!tree) return failure(tree.error());

  Repository repository;
  repository.workspace_ = workspace;
  for (const std::string& entry : *tree) {
    // "MODE TYPE ID\tPATH"
    const std::size_t tab = entry.find('\t');
    const std::size_t id = entry.rfind(' ', tab) + 1;
    repository.committed_[entry.substr(tab + 1)] = entry.substr(id, tab - id);
  }

  const std::vector<Path> folders = repository.skill_folders();
  if (folders.empty()) return repository;
  std::vector<std::string> question{"--literal-pathspecs",
                                    "ls-files",
                                    "-z",
                                    "--cached",
                                    "--others",
                                    "--exclude-standard",
                                    "--exclude=__pycache__",
                                    "--exclude=.DS_Store",
                                    "--"};
  question.insert(question.end(), folders.begin(), folders.end());
  auto others = ask_git(workspace, question);
  if (!others) return failure(others.error());
  std::erase_if(*others, [&](const auto& path) { return repository.committed_.contains(path); });
  std::ranges::sort(*others);
  repository.untracked_ = std::move(*others);
  return repository;
}

std::vector<Path> Repository::skill_folders() const {
  std::vector<Path> folders;
  for (const auto& [path, id] : committed_) {
    if (!skill::is_main_file(std::string_view{path}.substr(path.rfind('/') + 1))) continue;
    const Path file = path;
    const auto is_foreign = [](const Path& name) { return name == "node_modules" || name == ".."; };
    if (file.is_absolute() || std::any_of(file.begin(), file.end(), is_foreign)) continue;
    folders.push_back((workspace_ / file).parent_path());
  }
  std::ranges::sort(folders);
  folders.erase(std::ranges::unique(folders).begin(), folders.end());
  return folders;
}

Result<std::vector<skill::File>> Repository::files_of(const Path& folder,
                                                      const Limits& limits) const {
  const std::string prefix =
      folder == workspace_ ? "" : folder.lexically_relative(workspace_).string() + "/";
  const auto stray = std::ranges::lower_bound(untracked_, prefix);
  if (stray != untracked_.end() && stray->starts_with(prefix)) {
    return uncommitted(stray->substr(prefix.size()));
  }
  if (std::error_code gone; std::filesystem::canonical(folder, gone) != folder) {
    return failure("its folder is gone, or has become a link");
  }

  std::vector<std::string> paths;
  for (auto entry = committed_.lower_bound(prefix);
       entry != committed_.end() && entry->first.starts_with(prefix); ++entry) {
    paths.push_back(entry->first.substr(prefix.size()));
  }
  auto files = read_files(folder, paths, limits);
  if (!files) return files;

  for (const skill::File& file : *files) {
    if (!is_as_committed(file, committed_.at(prefix + file.path))) return uncommitted(file.path);
  }
  return files;
}

}  // namespace tipstaff::skills
