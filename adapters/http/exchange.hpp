#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "adapters/http/origin.hpp"
#include "adapters/http/transfer.hpp"

namespace tipstaff::http {

/// What is to become of the client's connection.
enum class Afterwards : std::uint8_t { next_request, close, drop };

/// One request, from its verdict to the end of its response.
class Exchange {
 public:
  /// `origin` is the connection that the client's last request left open, and is left for the next.
  Exchange(Caller& caller, io::Stream& client, std::unique_ptr<Origin>& origin, RequestHead head,
           Request request);

  io::Task<Afterwards> run();

 private:
  [[nodiscard]] Request& request() { return std::get<Request>(attempt_.plea().action); }

  io::Task<Objection> admit();
  io::Task<Objection> show_body();
  io::Task<Objection> carry();
  io::Task<Objection> prepare_request();
  io::Task<Objection> connect();
  io::Task<Objection> converse();
  io::Task<> follow_client();
  io::Task<Objection> receive_response();
  io::Task<Objection> deliver_response(ResponseHead& response);
  io::Task<Rejection> reject_body(std::string problem);
  io::Task<Afterwards> reject(Rejection rejection);

  io::Stream* client_;
  std::unique_ptr<Origin>& origin_;
  RequestHead head_;
  Attempt attempt_;
  Inflow body_;
  /// For as much of it as is held.
  actors::Share held_;
  Pipeline filters_;

  unsigned client_version_;
  bool keep_client_;
  bool keep_origin_ = true;
  bool origin_was_idle_ = false;
  bool request_sent_ = false;
  bool may_switch_ = false;
  bool switched_ = false;
  /// The client will not send its body without a "100 Continue" that it has not had.
  bool client_waits_;
  /// The framing of the response that the client is in the middle of, if it is.
  std::optional<Framing> answering_;
};

}  // namespace tipstaff::http
