// The proxy is an ordered pipeline of stream filters.
//
//   client -> before_verdict -> (the gate) -> request_head -> (DNS, dial, verified TLS)
//          -> request_body... -> origin -> response_head -> response_body... -> client
//
// Filters see a request in the order of `ProxyOptions::filters` and a response in the reverse, so
// the last filter is the nearest to the origin. The two bodies may flow at the same time.
//
// Every hook but the first is a task, and may wait: see io::Pending for a reply or a notice from
// the runtime. Its direction stands still meanwhile. It is cancelled, by being destroyed, when the
// exchange ends. A hook refuses by returning a rejection. What it was given is then not sent, the
// origin's connection is closed, and the client gets the rejection unless its response has begun.
// An exception closes both connections.
#pragma once

#include <cstdint>

#include "actors/runtime.hpp"
#include "adapters/http/inflow.hpp"
#include "adapters/http/message.hpp"
#include "adapters/http/proxy.hpp"
#include "adapters/http/rejection.hpp"
#include "adapters/net/task.hpp"

namespace tipstaff::http {

class Caller;

/// What a filter is made for. All of it outlives the filter.
struct Passage {
  actors::Runtime& runtime;
  const AgentName& agent;

  /// The attempt, the session (empty for the agent's own traffic) and the action. A `Request` that
  /// is `secure` is only ever sent to an origin whose certificate was verified for its host. For a
  /// `Connection` only the body hooks are called, with the raw bytes.
  const gate::Judge& plea;

  /// What the client sends. In `request_head`, a filter may `hold` the body and change `held()`; if
  /// the body is then `complete()`, its Content-Length follows the change. A `request_head` that
  /// waits for a person races `body.stream().departure()`, and refuses if that ends first.
  Inflow& body;

  /// For an `Attempt` of the filter's own.
  Caller& caller;
};

enum class Hook : std::uint8_t { request_head, request_body, response_head, response_body };

/// One for each exchange, so it can keep state.
class Filter {
 public:
  virtual ~Filter() = default;

  /// False if that hook would do nothing now. It is then not called, which saves making its task.
  [[nodiscard]] virtual bool needs(Hook /*hook*/) const { return true; }

  /// Adds findings to what the gate is about to judge. It is called again, with the body's start in
  /// `Passage::body.held()`, before a person is asked. The head is as the client sent it.
  virtual void before_verdict(const RequestHead& /*head*/, gate::Judge& /*plea*/) {}

  /// The head as it will be sent: its target is a path, and hop-by-hop fields are gone.
  ///
  /// A filter that may change a body's length says so in that body's head hook, by `let_resize`.
  /// Otherwise a body that comes out longer or shorter than its head says is not completed.
  virtual io::Task<Objection> request_head(RequestHead& /*head*/) { co_return std::nullopt; }

  /// Also for each interim response. Its body can be held and changed as a request's can.
  /// After a 101 the body hooks get the raw bytes both ways.
  virtual io::Task<Objection> response_head(ResponseHead& /*head*/, Inflow& /*body*/) {
    co_return std::nullopt;
  }

  /// To change a piece or hold some of it back, point `bytes` at a part of it, or at storage of the
  /// filter's own that stays put until that hook's next call. The input is gone by then: copy what
  /// is held back, and release it with the `last` piece, which comes even for an empty body.
  /// Content-Encoding is not undone.
  virtual io::Task<Objection> request_body(Piece& /*piece*/) { co_return std::nullopt; }
  virtual io::Task<Objection> response_body(Piece& /*piece*/) { co_return std::nullopt; }
};

/// The body will be sent without a stated length.
inline void let_resize(Head& head) {
  if (head.framing.kind == Framing::Kind::length && head.framing.has_body()) {
    head.framing = {Framing::Kind::chunked};
  }
}

}  // namespace tipstaff::http
