#include "adapters/sandbox/files/tool_root.hpp"

#include <fcntl.h>
#include <sys/fsuid.h>

#include <algorithm>
#include <cerrno>
#include <climits>

#include "adapters/os/files.hpp"
#include "adapters/os/home.hpp"
#include "adapters/sandbox/environment.hpp"
#include "adapters/sandbox/files/admission.hpp"
#include "kernel/text/printable.hpp"
#include "kernel/text/safe_path.hpp"

namespace tipstaff::sandbox {
namespace {

constexpr std::size_t most_private_files = 100'000;

/// Root writes as the folder's owner, so that the owner can use what it made. It holds for one
/// thread.
class AsOwner {
 public:
  explicit AsOwner(const os::Root& root) {
    struct stat status{};
    if (::geteuid() != 0 || ::fstat(root.descriptor(), &status) != 0) return;
    ::setfsgid(status.st_gid);
    ::setfsuid(status.st_uid);
  }
  AsOwner(const AsOwner&) = delete;
  AsOwner& operator=(const AsOwner&) = delete;
  ~AsOwner() {
    ::setfsuid(::geteuid());
    ::setfsgid(::getegid());
  }
};

tl::unexpected<Refusal> forbidden_file(const std::string& path, std::string_view why) {
  return refused(RefusalCode::forbidden, text::quote(path).append(why));
}

bool lies_in(const std::string& path, const std::vector<std::string>& folders) {
  return std::ranges::any_of(
      folders, [&](const std::string& folder) { return text::is_at_or_below(path, folder); });
}

Answer<void> as_answer(const Result<void>& done) {
  if (!done) return file_refusal(done.error());
  return {};
}

}  // namespace

tl::unexpected<Refusal> file_refusal(std::string message) {
  RefusalCode code = RefusalCode::invalid;
  if (errno == ENOENT) code = RefusalCode::unknown;
  if (errno == EXDEV || errno == ELOOP || errno == EACCES) code = RefusalCode::forbidden;
  if (errno == ENOSPC || errno == EDQUOT || errno == EIO) code = RefusalCode::unavailable;
  return refused(code, std::move(message));
}

ToolRoot::ToolRoot(const actors::FileJob& job, os::Root following, os::Root exact, std::string real)
    : job_{&job},
      following_{std::move(following)},
      exact_{std::move(exact)},
      real_{std::move(real)} {}

Answer<ToolRoot> ToolRoot::open(const actors::FileJob& job, const std::string& own) {
  // The root may lie where a sandbox can put a link in its place.
  const std::string from_top = Path{job.root.folder}.relative_path();
  auto exact =
      os::Root::at("/").and_then([&](const os::Root& top) { return top.folder(from_top); });
  if (!exact) return file_refusal(exact.error());
  const auto real = os::real_path_of(exact->descriptor());
  auto following = os::Root::at(os::descriptor_path(exact->descriptor()), os::Links::beneath);
  if (!real || !following) return file_refusal(real ? following.error() : real.error());

  ToolRoot root{job, std::move(*following), std::move(*exact), *real};
  for (const std::string& folder : own_folders(own)) {
    if (text::is_at_or_below(folder, root.real_)) root.hidden_.push_back(folder);
  }
  for (const std::string& path : job.private_paths) {
    root.learn_private(path);
  }
  return root;
}

/// By identity, since a private file may have other names, and its own name may be a link.
void ToolRoot::learn_private(const std::string& path) {
  struct stat status{};
  const bool exists = ::stat(path.c_str(), &status) == 0;
  if (!exists && (errno == ENOENT || errno == ENOTDIR)) return;
  if (!exists || private_files_.size() >= most_private_files) {
    if (read_.empty()) read_.push_back(path);
    return;
  }
  if (!private_files_.try_emplace({status.st_dev, status.st_ino}, path).second) return;
  if (!S_ISDIR(status.st_mode)) return;

  std::error_code error;
  const std::vector<Path> entries{std::filesystem::directory_iterator{path, error}, {}};
  if (error) read_.push_back(path);
  for (const Path& entry : entries) {
    learn_private(entry);
  }
}

/// The first is enough, and goes first, so that the taint names it.
void ToolRoot::note_if_private(const struct stat& status) {
  const auto known = private_files_.find({status.st_dev, status.st_ino});
  if (known == private_files_.end()) return;
  read_.insert(read_.begin(), known->second);
  private_files_.clear();
}

Answer<std::string> ToolRoot::relative(std::string_view path) const {
  for (const std::string& top : {job_->root.seen_at, real_}) {
    if (top.empty() || !text::is_at_or_below(path, top)) continue;
    path.remove_prefix(std::min(path.size(), top.size() + 1));
    break;
  }
  auto safe = text::safe_path(path);
  if (!safe) return refused(RefusalCode::invalid, safe.error());
  return std::move(*safe);
}

bool ToolRoot::is_hidden(const std::string& path) const {
  return lies_in(joined(real_, path), hidden_);
}

Answer<Found> ToolRoot::resolve(const std::string& safe) const {
  const auto opened = following_.open(safe, O_PATH);
  if (!opened) return file_refusal(opened.error());

  Found found;
  const auto real = os::real_path_of(opened->get());
  if (!real || !within(*real, real_) || ::fstat(opened->get(), &found.status) != 0) {
    return refused(RefusalCode::conflict, text::quote(safe) + " was moved meanwhile");
  }
  found.path = real->lexically_relative(real_);
  if (is_hidden(found.path)) return forbidden_file(safe, " is Tipstaff's own");
  return found;
}

Answer<Found> ToolRoot::find(const std::string& path) {
  auto found = relative(path).and_then([&](const std::string& safe) { return resolve(safe); });
  if (!found) return found;
  read_.push_back(joined(real_, found->path));
  note_if_private(found->status);
  return found;
}

std::optional<Found> ToolRoot::peek(const std::string& path) const {
  Found found{path};
  const auto opened = exact_.open(path, O_PATH | O_NOFOLLOW);
  if (!opened || ::fstat(opened->get(), &found.status) != 0) return std::nullopt;
  return found;
}

Answer<std::string> ToolRoot::link_target(const Found& link) const {
  const auto opened = exact_.open(link.path, O_PATH | O_NOFOLLOW);
  if (!opened) return file_refusal(opened.error());

  std::string target(PATH_MAX, '\0');
  const ssize_t size = ::readlinkat(opened->get(), "", target.data(), target.size());
  if (size < 0) return refused(RefusalCode::conflict, text::quote(link.path) + " was replaced");
  return target.substr(0, static_cast<std::size_t>(size));
}

Answer<os::Fd> ToolRoot::open_file(const Found& file) {
  if (!S_ISREG(file.status.st_mode)) {
    const char* what = S_ISDIR(file.status.st_mode) ? " is a folder" : " is not a regular file";
    return refused(RefusalCode::invalid, text::quote(file.path) + what);
  }
  auto opened = exact_.open_file(file.path, O_RDONLY);
  struct stat status{};
  if (!opened) return file_refusal(opened.error());
  if (::fstat(opened->get(), &status) == 0) note_if_private(status);
  return std::move(*opened);
}

Answer<void> ToolRoot::walk_below(const Found& folder, bool strict,
                                  const std::function<Onward(const Found&)>& visit) const {
  const auto below = exact_.folder(folder.path);
  if (!below) return file_refusal(below.error());

  Answer<void> walked;
  const auto see = [&](const std::string& path, const struct stat& entry, const struct stat&) {
    const Found found{joined(folder.path, path), entry};
    return is_hidden(found.path) ? Onward::pass : visit(found);
  };
  const auto fail = [&](const std::string& path, const std::string& cause) {
    if (!strict && path != ".") return Onward::pass;
    walked = file_refusal(cause);
    return Onward::stop;
  };
  walk(*below, {see, fail});
  return walked;
}

Answer<std::string> ToolRoot::destination(const std::string& path) const {
  auto safe = relative(path);
  if (!safe) return safe;

  std::string missing = ".";
  for (Path known = *safe;; known = known.parent_path()) {
    const auto found = resolve(known.empty() ? "." : known.native());
    if (found) return joined(found->path, missing);
    if (found.error().code != RefusalCode::unknown || known.empty()) return refused(found.error());
    missing = joined(known.filename(), missing);
  }
}

Answer<void> ToolRoot::check_writable(const std::string& path) {
  const std::string real = joined(real_, path);
  if (!job_->root.writable || lies_in(real, job_->root.read_only)) {
    return forbidden_file(path, " is in a read-only folder");
  }
  if (is_hidden(path)) return forbidden_file(path, " is Tipstaff's own");

  if (!git_) {
    Spec spec{.workspace = real_, .host = host_environment()};
    spec.frozen.assign(job_->frozen.begin(), job_->frozen.end());
    for (const Path& program : git::entries_of(os::program_folder())) {
      if (program.filename().native().starts_with("tipstaff")) spec.frozen.push_back(program);
    }
    git_.emplace(spec);
    for (const Path& frozen : spec.frozen) {
      const Place place = locate(frozen);
      frozen_.push_back(place.real);
      std::ranges::transform(place.links, std::back_inserter(frozen_), &Link::at);
    }
  }

  if (!lies_in(real, frozen_)) return {};
  return forbidden_file(path, " is read-only: Tipstaff or git on the host would act on it");
}

Answer<void> ToolRoot::write_file(const std::string& path, std::string_view content,
                                  std::optional<mode_t> mode) {
  if (auto writable = check_writable(path); !writable) return writable;

  const struct stat status = peek(path).value_or(Found{}).status;
  if (S_ISDIR(status.st_mode)) {
    return refused(RefusalCode::invalid, text::quote(path) + " is a folder");
  }
  written_.push_back(joined(real_, path));
  if (job_->rehearsal) return {};

  constexpr mode_t usual_mode = 0644;
  if (!mode) mode = S_ISREG(status.st_mode) ? status.st_mode : usual_mode;
  const AsOwner owner{exact_};
  return as_answer(exact_.write(path, content, *mode & ACCESSPERMS));
}

Answer<void> ToolRoot::make_link(const std::string& path, const std::string& target) {
  if (auto writable = check_writable(path); !writable || job_->rehearsal) return writable;

  const AsOwner owner{exact_};
  const auto parent = exact_.make_folder(Path{path}.parent_path().native());
  if (!parent) return file_refusal(parent.error());
  const Path name = Path{path}.filename();
  ::unlinkat(parent->descriptor(), name.c_str(), 0);
  if (::symlinkat(target.c_str(), parent->descriptor(), name.c_str()) == 0) return {};
  return as_answer(os::system_failure("cannot make the link " + text::quote(path)));
}

Answer<void> ToolRoot::make_folder(const std::string& path) {
  if (exact_.folder(path)) return {};
  if (auto writable = check_writable(path); !writable || job_->rehearsal) return writable;

  const AsOwner owner{exact_};
  return as_answer(exact_.make_folder(path).map([](const os::Root&) {}));
}

actors::FileReport ToolRoot::conclude(Answer<files::Outcome> outcome) {
  if (git_ && !job_->rehearsal) {
    for (const std::string& deed : git_->sweep()) {
      if (outcome) outcome->explanation += deed + "\n";
    }
  }
  return {std::move(outcome), std::move(read_), std::move(written_)};
}

}  // namespace tipstaff::sandbox
