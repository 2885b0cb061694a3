#include "tools/replay/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <iostream>
#include <memory>

#include "adapters/os/fd.hpp"
#include "adapters/os/files.hpp"
#include "adapters/os/home.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::replay {
namespace {

class Meter {
 public:
  Meter(bool on_terminal, bool at_once) : on_terminal_{on_terminal} {
    if (!at_once) next_ = Clock::now() + interval;
  }

  ~Meter() {
    if (shown_ && on_terminal_) std::fputs("\r\033[K", stderr);
  }

  void show(std::uint64_t done, std::uint64_t total) {
    if (Clock::now() < next_) return;
    next_ = Clock::now() + interval;
    shown_ = true;

    total = std::max({total, done, std::uint64_t{1}});
    fmt::print(stderr, "{} of {} records ({}%){}", done, total, done * 100 / total,
               on_terminal_ ? "\r" : "\n");
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds interval{500};

  bool on_terminal_;
  bool shown_ = false;
  Clock::time_point next_;
};

}  // namespace

Result<std::filesystem::path> log_folder(const Invocation& given) {
  if (given.log.empty()) return os::find_home().map(&os::Home::log);

  const store::Folder inner{os::Home{given.log}.log()};
  return std::filesystem::exists(inner.format()) ? inner.root : given.log;
}

store::Reader open_log(const Invocation& given) {
  return store::Reader::open(store::must(log_folder(given)));
}

Result<std::optional<Moment>> moment_in(std::string_view option, const std::string& typed) {
  if (typed.empty()) return std::nullopt;
  const auto now = std::chrono::floor<Duration>(std::chrono::system_clock::now());
  const Result<Moment> moment = parse_moment(typed, now);
  if (!moment) return failure(fmt::format("{}: {}", option, moment.error()));
  return *moment;
}

Result<Range> range_in(const store::Reader& log, const Invocation& given) {
  const auto since = moment_in("--since", given.since);
  if (!since) return failure(since.error());
  const auto until = moment_in("--until", given.until);
  if (!until) return failure(until.error());

  if (*since && *until && (*since)->index() == (*until)->index() && **since > **until) {
    return failure("--since is later than --until");
  }
  const Range range = range_between(log, *since, *until);
  if (!*since) mention_archive(log);
  return range;
}

void mention_archive(const store::Reader& log) {
  if (log.archived() == 0) return;
  fmt::print(stderr, "Left out: {}.\n", text::printable(store::archived_fault(log).what(), 4096));
}

Result<void> keep_out_of(const store::Reader& log, const std::filesystem::path& path) {
  const auto within =
      weakly_canonical(absolute(path)).lexically_relative(canonical(log.folder.root));
  if (*within.begin() == "..") return {};
  return failure(path.string() + " is inside the log's folder, where replay does not write");
}

Result<void> write_output(const store::Reader& log, const std::filesystem::path& path,
                          const std::function<Result<void>(std::ostream&)>& write) {
  const auto fill = [&](std::ostream& out) -> Result<void> {
    Result<void> written = write(out);
    if (!out.flush())
      return os::system_failure("cannot write " + (path.empty() ? "the output" : path.string()));
    return written;
  };
  if (path.empty() || path == "-") return fill(std::cout);
  if (auto outside = keep_out_of(log, path); !outside) return outside;

  // A pipe or a device cannot be replaced.
  if (is_symlink(path) || (exists(path) && !is_regular_file(path))) {
    std::ofstream special{path};
    return fill(special);
  }

  std::string draft = path.string() + ".XXXXXX";
  if (!os::Fd{::mkstemp(draft.data())}) return os::system_failure("cannot write " + path.string());
  const std::unique_ptr<const char, int (*)(const char*)> leftover{draft.c_str(), ::unlink};

  std::ofstream file{draft};
  return fill(file).map([&] { std::filesystem::rename(draft, path); });
}

Progress progress_beside_output(const Invocation& given) {
  return ::isatty(STDOUT_FILENO) != 0 && !given.progress ? Progress{} : progress_meter(given);
}

Progress progress_meter(const Invocation& given) {
  const bool on_terminal = ::isatty(STDERR_FILENO) != 0;
  if (!on_terminal && !given.progress) return {};

  return [meter = std::make_shared<Meter>(on_terminal, given.progress)](
             std::uint64_t done, std::uint64_t total) { meter->show(done, total); };
}

}  // namespace tipstaff::replay
