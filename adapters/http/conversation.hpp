#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "adapters/http/exchange.hpp"

namespace tipstaff::http {

/// One connection from a client, through its tunnel, if it opens one, to its last request.
class Conversation {
 public:
  Conversation(Caller& caller, io::Socket socket);

  /// For a client that knows it is talking to a proxy.
  io::Task<> serve_proxy();

  /// Says why there is no room for this connection.
  io::Task<> turn_away(std::string cause);

 private:
  io::Task<Afterwards> serve_requests();
  io::Task<Afterwards> serve_request();
  io::Task<Afterwards> open_tunnel(const RequestHead& head);
  io::Task<Afterwards> inspect_tunnel();
  io::Task<Afterwards> refuse(std::string_view sent, std::string problem, unsigned status = 400);
  io::Task<> end(Afterwards afterwards);

  Caller* caller_;
  io::Stream client_;
  std::optional<net::Endpoint> tunnel_;
  std::optional<std::string> server_name_;
  std::unique_ptr<Origin> origin_;
};

}  // namespace tipstaff::http
