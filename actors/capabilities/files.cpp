#include "actors/capabilities/files.hpp"

#include "actors/capabilities/background.hpp"
#include "actors/capabilities/private_files.hpp"
#include "actors/capabilities/session.hpp"
#include "kernel/base/overloaded.hpp"
#include "kernel/gate/private_files.hpp"
#include "kernel/text/printable.hpp"
#include "kernel/tool/file_call.hpp"

namespace tipstaff::capabilities {
namespace {

constexpr std::size_t longest_file_failure = 1000;

std::size_t bytes_in(const files::Request& request) {
  const Overloaded content{
      [](const files::Write& write) { return write.content.size(); },
      [](const files::Edit& edit) { return edit.old_text.size() + edit.new_text.size(); },
      [](const files::Grep& grep) { return grep.pattern.size() + grep.include.size(); },
      [](const files::Unpack& unpack) { return unpack.archive.size(); },
      [](const auto& /*other*/) { return std::size_t{0}; },
  };
  return std::visit([&](const auto& any) { return any.path.size() + content(any); }, request);
}

}  // namespace

/// One request, from its verdict to its result.
struct Files::Use {
  actors::FileJob job;
  bool writes = false;
  Verdict verdict;
  /// As they were when the job was made.
  gate::Paths marks;
  Then<files::Outcome> then;
  /// In its agent's line.
  actors::Subscription turn;
};

Files::Files(const Bearer& bearer, AgentName agent, SessionId session, actors::FileRoot root,
             std::string workspace)
    : bearer_{bearer},
      agent_{std::move(agent)},
      id_{std::move(session)},
      session_{share<Session>(bearer.services(), bearer, agent_, id_)},
      root_{std::move(root)},
      workspace_{std::move(workspace)} {}

void Files::use(files::Request request, Then<files::Outcome> then) {
  const std::size_t size = bytes_in(request);
  const auto use =
      std::make_shared<Use>(Use{.job = {root_, std::move(request)}, .then = std::move(then)});
  const auto start = [self = shared_from_this(), use](actors::Subscription turn) {
    use->turn = std::move(turn);
    self->describe(use);
  };
  const auto joined = background_of(bearer_.services()).file_tools().join(agent_, size, start);
  if (!joined) use->then(refused(joined.error()));
}

/// That hashes what is to be written. The work only borrows the request, which `judge` keeps.
void Files::describe(const std::shared_ptr<Use>& use) {
  const auto work = [&job = use->job] {
    return tool::describe_file_call(job.request, job.root.folder);
  };
  const auto judge = [self = shared_from_this(), use](Answer<tool::FileCall> call) {
    if (!call) return use->then(refused(call.error()));
    self->judge(use, std::move(*call));
  };
  background_of(bearer_.services())
      .run_if_large<tool::FileCall>(agent_, bytes_in(use->job.request), work, judge);
}

void Files::judge(const std::shared_ptr<Use>& use, tool::FileCall call) {
  use->writes = call.writes;
  session_->ask({.tool = std::move(call.name), .arguments = std::move(call.arguments)},
                [self = shared_from_this(), use](const Answer<api::Ruling>& ruling) {
                  if (!ruling) return use->then(refused(ruling.error()));
                  if (ruling->verdict.outcome != Outcome::allow) {
                    return use->then(files::Outcome{ruling->verdict, ruling->explanation});
                  }
                  use->verdict = ruling->verdict;
                  self->prepare(use);
                });
}

/// What a tainted session is about to write is marked first, so that a crash cannot lose the mark.
void Files::prepare(const std::shared_ptr<Use>& use) {
  const World& world = bearer_.world();
  const auto [session, policy] = bound_session(world, agent_, id_);
  if (!policy) return use->then(refused(RefusalCode::unknown, "the session has closed"));

  use->job.frozen = policy_files(*find_gate(world, agent_));
  use->marks = gate::marks_in(world, {root_.folder});
  const auto named = gate::narrow_private_paths(*policy, workspace_);
  if (named && !session->taint) {
    use->job.private_paths = *named;
    use->job.private_paths.insert(use->job.private_paths.end(), use->marks.begin(),
                                  use->marks.end());
  }
  if (!use->writes || !session->taint) return perform(use);

  actors::FileJob rehearsal = use->job;
  rehearsal.rehearsal = true;
  const auto mark = [self = shared_from_this(), use](actors::FileReport report) {
    if (!report.outcome) return self->account(use, {std::move(report.outcome)});
    // A path that is marked already makes no event, and is not watched while it is missing.
    self->bearer_.services().private_files->expect_writes(report.written);
    self->bearer_.tell(gate_stream(self->agent_),
                       gate::Input{gate::MarkFiles{self->id_, std::move(report.written)}},
                       [self, use](const Answer<void>& marked) {
                         if (!marked) return use->then(refused(marked.error()));
                         self->perform(use);
                       });
  };
  bearer_.services().files->perform(std::move(rehearsal), mark);
}

void Files::perform(const std::shared_ptr<Use>& use) {
  const auto done = [self = shared_from_this(), use](actors::FileReport report) {
    // A command may have moved a private file meanwhile, and is then tainted first.
    actors::Runtime& runtime = self->bearer_.runtime();
    runtime.catch_up();
    const auto kept = std::make_shared<actors::FileReport>(std::move(report));
    runtime.when_recorded(
        [self, use, kept](const Reply&) { self->account(use, std::move(*kept)); });
  };
  bearer_.services().files->perform(std::move(use->job), done);
}

std::optional<std::string> Files::cause_of_taint(const Use& use, const gate::Paths& read) const {
  const World& world = bearer_.world();
  const auto policy = bound_session(world, agent_, id_).policy;
  if (read.empty() || !policy) return std::nullopt;

  std::string last = "read " + gate::shown_path(read.back(), workspace_);
  if (root_.is_private) return last;
  for (const std::string& path : read) {
    if (auto cause = gate::cause_of_reading(world, *policy, workspace_, path)) return cause;
  }
  if (!gate::narrow_private_paths(*policy, workspace_) ||
      gate::marks_in(world, {root_.folder}) == use.marks) {
    return std::nullopt;
  }
  return last + " while a tainted session wrote there";
}

/// The result is handed over once the taint that it brings is in the log.
void Files::account(const std::shared_ptr<Use>& use, actors::FileReport report) {
  const gate::Session* session = bound_session(bearer_.world(), agent_, id_).session;
  if (session == nullptr) return use->then(refused(RefusalCode::unknown, "the session has closed"));

  std::vector<Message> inputs;
  const auto tell = [&](gate::Input input) {
    inputs.push_back({gate_stream(agent_), std::move(input)});
  };
  const auto cause = session->taint ? std::nullopt : cause_of_taint(*use, report.read);
  if (cause) tell(gate::Raise{id_, *cause});
  if ((cause || session->taint) && !report.written.empty()) {
    bearer_.services().private_files->expect_writes(report.written);
    tell(gate::MarkFiles{id_, std::move(report.written)});
  }

  const auto outcome = std::make_shared<Answer<files::Outcome>>(std::move(report.outcome));
  gate::Finish finish{.attempt = use->verdict.attempt};
  if (*outcome) {
    (*outcome)->verdict = use->verdict;
    finish.bytes_received = (*outcome)->content.size();
  } else {
    finish.failure = text::printable(outcome->error().message, longest_file_failure);
  }
  tell(std::move(finish));

  bearer_.submit(std::move(inputs), [use, outcome](const Answer<Reply>& recorded) {
    use->then(recorded ? std::move(*outcome) : refused(recorded.error()));
  });
}

}  // namespace tipstaff::capabilities
