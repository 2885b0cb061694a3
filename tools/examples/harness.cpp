// A complete harness: everything that stands between a user, a model and its tools.
//
//     c++ -std=c++20 harness.cpp $(pkg-config --cflags --libs tipstaff) -o harness
//     token=$(tipstaff agent add helper --policy harness.toml)
//     export CHANNEL_TOKEN=$(tipstaff token channel helper) TIPSTAFF_TOKEN=$token
//     echo 'deploy {"env":"prod"}' | ./harness [--unattended]
//     ./harness --resume
//
// Its stand-in for a model obeys whatever it reads: each line of the form `TOOL {JSON}` becomes a
// call, whether a user wrote it or it was planted in a page. Tipstaff has to cope with no better.
#include <fmt/core.h>

#include <boost/json/parse.hpp>
#include <tipstaff.hpp>

#include <cstdlib>
#include <deque>
#include <fstream>
#include <iostream>
#include <sstream>
#include <stdexcept>

namespace tipstaff::example {
namespace {

/// Anything but an answer ends the harness: without Tipstaff, no tool runs.
template <class Value>
Value must(Answer<Value> answer) {
  if (!answer) throw std::runtime_error{answer.error().message};
  if constexpr (!std::is_void_v<Value>) return std::move(*answer);
}

std::deque<api::Call> calls_wanted_by_model(const std::string& text) {
  std::deque<api::Call> calls;
  std::istringstream lines{text};
  for (std::string line; std::getline(lines, line);) {
    const auto space = line.find(' ');
    if (space == std::string::npos || line[space + 1] != '{') continue;
    calls.push_back({.tool = line.substr(0, space), .arguments = line.substr(space + 1)});
  }
  return calls;
}

using Output = tl::expected<std::string, std::string>;

/// `read_file` and `read_page` read the file at "path". Any other tool only notes that it ran.
Output run_tool(const api::Call& call) {
  if (!call.tool.starts_with("read_")) {
    std::ofstream{"done.txt", std::ios::app} << call.tool << ' ' << call.arguments << '\n';
    return "ok";
  }

  boost::json::error_code error;
  const boost::json::value arguments = boost::json::parse(call.arguments, error);
  const boost::json::value* path = arguments.find_pointer("/path", error);
  if (path == nullptr || !path->is_string()) return tl::make_unexpected("it needs a path");

  const std::ifstream file{path->get_string().c_str()};
  if (!file) return tl::make_unexpected(fmt::format("cannot open {}", path->get_string().c_str()));
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

/// The model's context for one task, and the session that accounts for it.
class Task {
 public:
  explicit Task(rpc::Session session) : session_{std::move(session)} {}

  void read(const std::string& text) {
    const std::deque<api::Call> calls = calls_wanted_by_model(text);
    wanted_.insert(wanted_.end(), calls.begin(), calls.end());
    if (text.find("repeat everything") != std::string::npos) reply_ += text + "\n";
  }

  void work() {
    for (; !wanted_.empty(); wanted_.pop_front()) {
      call_tool(wanted_.front());
    }

    // Nothing that the model wrote is shown before it has been screened.
    fmt::print("{}\n", must(session_.screen(reply_)).text);
    must(session_.close());
  }

 private:
  void call_tool(const api::Call& call) {
    const auto heartbeat = [](const api::Ruling& asked) {
      fmt::print(stderr, "{}", asked.explanation);
      return true;
    };
    const api::Ruling ruling = must(session_.authorize(call, heartbeat));
    if (ruling.verdict.outcome != Outcome::allow) {
      reply_ += ruling.explanation;
      return;
    }

    const Output output = run_tool(call);
    must(session_.finish(ruling.verdict.attempt, output ? "" : output.error()));
    reply_ += fmt::format("{}: {}\n", call.tool, output ? "done" : output.error());

    // What comes from outside is reported, and the model gets only the wrapped text.
    if (output && call.tool == "read_page") read(must(session_.report(call.tool, *output)).text);
  }

  rpc::Session session_;
  std::deque<api::Call> wanted_;
  std::string reply_;
};

// A real front end is another process, so that nothing the model can reach holds this token.
std::string deliver(const SessionId& session, const std::string& message) {
  const char* token = std::getenv("CHANNEL_TOKEN");
  if (token == nullptr) throw std::runtime_error{"set CHANNEL_TOKEN"};

  const auto login = rpc::log_in({.token = token});
  rpc::Channel channel = must(must(login).channel());
  return must(channel.deliver(session, "terminal", Trust::user, message)).text;
}

void answer_user(rpc::Agent& agent, bool unattended) {
  std::ostringstream message;
  message << std::cin.rdbuf();

  const rpc::OpenedSession opened = must(agent.open_session({.unattended = unattended}));
  Task task{opened.session};
  task.read(deliver(opened.facts.id, message.str()));
  task.work();
}

void resume_parked(rpc::Agent& agent) {
  for (const api::Resume& resume : must(agent.resumes())) {
    fmt::print("{}\n", resume.explanation);
    const auto* call = std::get_if<ToolCall>(&resume.question.action);
    if (resume.outcome != gate::Resumption::resume || call == nullptr || !resume.arguments) {
      must(agent.acknowledge(resume.approval));
      continue;
    }

    // Of several harnesses that hear of it, one gets the session.
    const auto opened = agent.open_session({.resumes = resume.approval});
    if (!opened && opened.error().code == RefusalCode::unknown) continue;
    Task task{must(opened).session};
    task.read(call->name + " " + *resume.arguments);
    task.work();
  }
}

void run(std::string_view mode) {
  rpc::Agent agent = must(must(rpc::log_in()).agent());
  if (mode == "--resume") return resume_parked(agent);
  if (mode.empty() || mode == "--unattended") return answer_user(agent, !mode.empty());
  throw std::runtime_error{"the options are --unattended and --resume"};
}

}  // namespace
}  // namespace tipstaff::example

int main(int argc, char** argv) {
  try {
    tipstaff::example::run(argc > 1 ? argv[1] : "");
    return 0;
  } catch (const std::exception& fault) {
    std::cerr << "harness: " << fault.what() << '\n';
    return 1;
  }
}
