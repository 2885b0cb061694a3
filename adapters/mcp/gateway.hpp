// Stands between an MCP client and one server. It puts tool calls, tool lists and content to the
// gate, and passes on the rest.
#pragma once

#include <chrono>
#include <list>
#include <map>
#include <optional>
#include <string>

#include "adapters/mcp/catalogue.hpp"
#include "adapters/mcp/lines.hpp"
#include "adapters/mcp/results.hpp"

namespace tipstaff::mcp {

struct GatewayOptions {
  /// What its tools are pinned under.
  std::string server;
  bool wrap = false;
};

struct Outlets {
  Sink client;
  Sink server;
  /// Lines for a person, which clients keep in their logs.
  Sink person;
};

class Gateway {
 public:
  Gateway(actors::ToolGate& gate, GatewayOptions options, Outlets outlets);

  void from_client(std::string_view line);
  void from_server(std::string_view line);

  /// Whether calls have yet to reach the server. Call `attend` often while they do.
  [[nodiscard]] bool holds_calls() const { return !held_.empty(); }

  /// Lets go the calls that a person has answered, and tells the client that the others still wait.
  void attend();

  /// Withdraws the questions that are open.
  void withdraw_questions();

  /// The server is gone: every request that is open gets an error.
  void close();

 private:
  /// A call that waits for the server's list of tools, or for a person.
  struct Held {
    std::string id;
    std::string text;
    api::Call call;
    std::optional<api::Ruling> asked;
    std::chrono::steady_clock::time_point next_progress;
    unsigned progress = 0;
  };
  using HeldCall = std::list<Held>::iterator;

  /// A request of the client's that has no response yet.
  struct Open {
    Asked asked;
    /// Set while a call that spent an approval is running.
    std::optional<AttemptId> attempt;
  };

  void take_from_client(const Message& message);
  void take_from_server(const Message& message);
  void take_response(const Message& response);
  void cancel(const Message& notification);

  void hold(const Message& request);
  void list_tools(const Held& held, const JsonView& cursor);
  void take_own_list(const Message& response);
  void judge(HeldCall held);
  void heed(HeldCall held, const Answer<api::Ruling>& ruling);
  void tell_progress(Held& held);
  void refuse(HeldCall held, const std::string& why);
  void drop(HeldCall held);
  void end_request(const std::string& id, const std::string& failure);

  actors::ToolGate& gate_;
  GatewayOptions options_;
  Outlets to_;
  Catalogue catalogue_;
  std::list<Held> held_;
  std::map<std::string, Open> open_;
  /// The id of the gateway's own tools/list. Empty while there is none.
  std::string listing_;
  unsigned lists_made_ = 0;
  unsigned pages_ = 0;
};

}  // namespace tipstaff::mcp
