#include "tools/cli/watch.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <set>

#include "kernel/approval/scope.hpp"
#include "tools/cli/access.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/question_text.hpp"

namespace tipstaff::cli {
namespace {

constexpr Duration shortest_pause{200};

/// Listing very many questions is work for the daemon, so it is done less often.
constexpr std::size_t many_questions = 1000;
constexpr int pause_per_look = 4;

/// By scope.
constexpr std::array<std::string_view, 5> scope_keys{"o", "t", "s", "h", "d"};

std::string_view key_of(Scope scope) {
  return scope_keys.at(static_cast<std::size_t>(scope));
}

std::string choices_for(const api::Pending& pending) {
  std::string lines;
  if (!std::holds_alternative<SecretUse>(pending.question.action)) {
    for (const Scope scope : pending.scopes) {
      lines += fmt::format("  {}  allow {}\n", styled(Style::green, key_of(scope)),
                           reach_text(pending.question, scope));
    }
  }
  return lines + fmt::format("  {}  deny    {}  view the whole action    {}  skip\n",
                             styled(Style::red, "n"), styled(Style::cyan, "v"),
                             styled(Style::cyan, "k"));
}

class Watcher {
 public:
  explicit Watcher(rpc::Person person) : person_{std::move(person)} {}

  Result<int> run() {
    fmt::print("Watching for questions. Ctrl-C ends it.\n");
    while (true) {
      const auto began = std::chrono::steady_clock::now();
      if (auto looked = look(); !looked) return failure(looked.error());
      if (std::fflush(stdout) == EOF) return 0;

      const auto took = std::chrono::floor<Duration>(std::chrono::steady_clock::now() - began);
      const Duration pause = listed_ > many_questions
                                 ? std::max(shortest_pause, took * pause_per_look)
                                 : shortest_pause;
      pollfd typed{.fd = interactive_ ? STDIN_FILENO : -1, .events = POLLIN};
      if (::poll(&typed, 1, static_cast<int>(pause.count())) > 0 && !take_line()) return 0;
    }
  }

 private:
  Result<void> look() {
    const auto open = person_.approvals();
    if (!person_.connected()) {
      fmt::print("\nThe daemon has gone. Waiting for it.\n");
      std::fflush(stdout);
      shown_.reset();
      listed_ = 0;
      auto back = rejoin().and_then(&rpc::Login::person);
      if (!back) return failure(back.error());
      person_ = std::move(*back);
      return {};
    }

    // An outage passes, and nothing can be answered meanwhile.
    if (!open && open.error().code == RefusalCode::unavailable) return {};
    if (!open) return failure(open.error());
    show_next(*open);
    return {};
  }

  void show_next(const std::vector<api::Pending>& open) {
    listed_ = open.size();
    std::set<ApprovalId> ids;
    for (const api::Pending& pending : open) {
      ids.insert(pending.question.id);
    }
    const auto is_open = [&](const ApprovalId& id) { return ids.contains(id); };
    std::erase_if(passed_, [&](const ApprovalId& id) { return !is_open(id); });
    if (shown_ && !is_open(shown_->question.id)) {
      fmt::print("\n{} no longer needs an answer.\n", shown_->question.id.text);
      shown_.reset();
    }

    for (const api::Pending& pending : open) {
      if (shown_) return;
      if (passed_.contains(pending.question.id)) continue;

      fmt::print("\n{}", brief_text(pending));
      if (interactive_) {
        shown_ = pending;
        prompt(pending);
      } else {
        passed_.insert(pending.question.id);
      }
    }
  }

  // What was typed for an earlier question must not answer this one.
  static void prompt(const api::Pending& pending) {
    ::tcflush(STDIN_FILENO, TCIFLUSH);
    fmt::print("\n{}\a{}> ", choices_for(pending), pending.question.id.text);
  }

  /// False at the end of the input.
  bool take_line() {
    std::array<char, 4096> buffer;
    const ssize_t count = ::read(STDIN_FILENO, buffer.data(), buffer.size());
    if (count <= 0) return false;

    const std::string_view line{buffer.data(), static_cast<std::size_t>(count)};
    if (shown_) act_on(api::Pending{*shown_}, line.substr(0, line.find('\n')));
    return true;
  }

  void act_on(const api::Pending& pending, std::string_view key) {
    const ApprovalId& id = pending.question.id;
    const auto scope = std::ranges::find(pending.scopes, key, key_of);
    if (scope != pending.scopes.end()) return answer(pending, {.approve = true, .scope = *scope});
    if (key == "n") return answer(pending, {.approve = false});

    if (key == "k") {
      passed_.insert(id);
      return shown_.reset();
    }
    if (key == "v") {
      const auto detail = person_.inspect(id.text);
      fmt::print("\n{}", detail ? whole_text(*detail) : detail.error().message + "\n");
    }
    prompt(pending);
  }

  void answer(const api::Pending& pending, const api::Answer& given) {
    const auto decided = person_.decide(pending.question.id.text, given);
    fmt::print("{}", decided ? answer_text(*decided, given) : decided.error().message + "\n");
    shown_.reset();
  }

  rpc::Person person_;
  /// An answer is a person's, so none is taken from a pipe or a file.
  bool interactive_ = ::isatty(STDIN_FILENO) != 0;
  std::optional<api::Pending> shown_;
  std::set<ApprovalId> passed_;
  std::size_t listed_ = 0;
};

}  // namespace

Result<int> watch_questions() {
  return as_person().and_then([](rpc::Person person) { return Watcher{std::move(person)}.run(); });
}

}  // namespace tipstaff::cli
