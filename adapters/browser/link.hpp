// The one connection to Chromium: its debugging pipe, on which each message ends in a zero byte.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "actors/capabilities/answer.hpp"
#include "adapters/browser/outbox.hpp"
#include "kernel/browser/methods.hpp"

namespace tipstaff::cdp {

namespace json = boost::json;
using browser::array_at;
using browser::CdpMessage;
using browser::flag_at;
using browser::number_at;
using browser::object_at;
using browser::object_of;
using browser::text_at;

tl::unexpected<Refusal> browser_ended();

class Link {
 public:
  explicit Link(io::Socket pipe);

  /// Gives `heard` all but the replies to the guard's own commands, until Chromium has gone.
  io::Task<> run(std::function<void(CdpMessage&)> heard);

  /// A driver's command, as it is.
  void pass(std::string_view text);

  /// A command of the guard's own. An empty session is the browser as a whole.
  void tell(std::string_view session, std::string_view method, json::object params = {});

  /// The same, and its result. It is sent at once, whenever the task is awaited.
  io::Task<Answer<json::object>> call(std::string_view session, std::string_view method,
                                      json::object params);
  io::Task<Answer<json::object>> call(std::string_view session, std::string_view method) {
    return call(session, method, {});
  }

  [[nodiscard]] bool ended() const { return ended_; }
  [[nodiscard]] bool congested() const { return outbox_.backlog() > largest_backlog; }

 private:
  io::Task<> receive(const std::function<void(CdpMessage&)>& heard);
  io::Task<Answer<json::object>> reply_to(std::int64_t id, std::shared_ptr<void> expectation);

  io::Stream stream_;
  Outbox outbox_;
  Bell replied_;
  std::int64_t last_id_ = browser::first_guard_id;
  std::map<std::int64_t, std::optional<json::object>> replies_;
  bool ended_ = false;
};

}  // namespace tipstaff::cdp
