#include "adapters/browser/driver.hpp"

#include <boost/json/serialize.hpp>

namespace tipstaff::cdp {
namespace {

constexpr Duration goodbye_patience = std::chrono::seconds{2};
constexpr int server_error = -32000;

}  // namespace

Driver::Driver(Station& station, io::Stream& stream, std::string_view key)
    : station_{station},
      socket_{stream, key, station.services.limits.tool_arguments},
      has_work_{station.loop} {
  caller_ = {station.referee.own(), presence_};
}

Driver::~Driver() {
  if (!root_.empty()) station_.link.tell("", "Target.detachFromTarget", {{"sessionId", root_}});
}

io::Task<> Driver::serve() {
  const auto attached = co_await station_.link.call("", "Target.attachToBrowserTarget");
  if (!attached) co_return;
  root_ = text_at(*attached, "sessionId");
  sessions_[root_].is_browser = true;

  io::Task<> sending = socket_.outbox().deliver();
  {
    io::Task<> receiving = receive();
    io::Task<> working = work();
    co_await io::first_of(sending, receiving, working);
  }
  dismiss("");
  io::Task<> timer = io::sleep(station_.loop, goodbye_patience);
  co_await io::first_of(sending, timer);
}

void Driver::dismiss(std::string_view reason) {
  presence_.reset();
  socket_.close(reason);
  has_work_.ring();
}

io::Task<> Driver::receive() {
  while (held_bytes_ <= largest_backlog && !station_.link.congested()) {
    std::optional<std::string> text = co_await socket_.receive();
    if (!text) co_return;

    Result<CdpMessage> command = browser::parse_message(std::move(*text));
    if (!command) {
      const CdpMessage nameless;
      fail(nameless, command.error());
      continue;
    }
    held_bytes_ += command->text.size();
    commands_.push_back(std::move(*command));
    has_work_.ring();
  }
  dismiss("too many commands are waiting");
}

void Driver::send(std::string_view text) {
  if (socket_.outbox().backlog() > largest_backlog) return dismiss("the client is not reading");
  socket_.send(text);
}

void Driver::answer(const CdpMessage& command, std::string_view member, json::object content) {
  json::object reply;
  if (const auto id = command.id()) reply["id"] = *id;
  reply[member] = std::move(content);
  if (!command.session().empty()) reply["sessionId"] = command.session();
  send(json::serialize(reply));
}

void Driver::fail(const CdpMessage& command, std::string_view message) {
  if (message.ends_with('\n')) message.remove_suffix(1);
  if (command.method() != "Runtime.evaluate" && command.method() != "Runtime.callFunctionOn") {
    return answer(command, "error", {{"code", server_error}, {"message", message}});
  }

  // Playwright takes any error here for a navigation, and shows only what a script has thrown.
  const json::object thrown{{"type", "string"}, {"value", message}};
  const json::object details{{"exceptionId", 0},
                             {"text", message},
                             {"lineNumber", 0},
                             {"columnNumber", 0},
                             {"exception", thrown}};
  answer(command, "result", {{"result", thrown}, {"exceptionDetails", details}});
}

std::string Driver::session_of(const CdpMessage& command) const {
  return command.session().empty() ? root_ : std::string{command.session()};
}

void Driver::interrupt() {
  const std::string words =
      std::string{browser::paused_message} + ". This had begun, and may have taken effect";
  for (auto& [key, action] : under_way_) {
    if (!std::exchange(action.interrupted, true)) fail(action.command, words);
  }
}

void Driver::resume() {
  for (const std::string& text : std::exchange(kept_back_, {})) {
    held_bytes_ -= text.size();
    send(text);
  }
  commands_.insert(commands_.begin(), std::make_move_iterator(delayed_.begin()),
                   std::make_move_iterator(delayed_.end()));
  delayed_.clear();
  pause_recorded_ = false;
  has_work_.ring();
}

}  // namespace tipstaff::cdp
