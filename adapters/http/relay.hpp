// Connections that are judged once, rather than request by request.
#pragma once

#include <memory>

#include "adapters/http/origin.hpp"
#include "adapters/http/transfer.hpp"

namespace tipstaff::http {

/// Carries raw bytes both ways until both have ended. Each side sees the other's half-close.
/// `checks_hello`: if the client begins TLS, it must name the origin that was allowed.
io::Task<Objection> relay(Attempt& attempt, Pipeline& filters, io::Stream& client, Origin& origin,
                          bool checks_hello);

/// A TCP connection whose content is not inspected.
class OpaqueTunnel {
 public:
  OpaqueTunnel(Caller& caller, io::Stream& client, const net::Endpoint& target);

  /// For a host that is to be inspected: the tunnel then carries neither HTTP nor TLS.
  void refuse_inspectable();

  /// Has it judged, and reaches the origin. Nothing is sent yet.
  io::Task<Objection> open();

  /// After `open`. Ends when the origin has spoken or closed, or at once if there is none.
  io::Task<> await_origin();

  /// After `open`.
  io::Task<Objection> carry();

  /// Records that it was opened for a client that then spoke HTTP or TLS after all.
  void give_way();

 private:
  io::Stream* client_;
  Attempt attempt_;
  Inflow sent_;
  Pipeline filters_;
  std::unique_ptr<Origin> origin_;
};

}  // namespace tipstaff::http
