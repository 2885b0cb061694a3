#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "adapters/http/doorkeeper.hpp"
#include "adapters/http/exchange.hpp"
#include "adapters/http/opening.hpp"

namespace tipstaff::http {

/// The words for `Limits::agent_connections`.
std::string too_many_sockets(const Limits& limits);

/// One connection from a client, through its tunnel, if it opens one, to its last request.
/// conversation.cpp has the requests, tunnel.cpp the ways into a tunnel and what is found there.
class Conversation {
 public:
  /// From a sandbox, whose socket says who it is.
  Conversation(std::shared_ptr<Caller> caller, io::Socket socket);

  /// From a process that must show a token. It keeps `seat` until it has.
  Conversation(Services& services, Doorkeeper& doorkeeper, io::Socket socket,
               std::shared_ptr<void> seat);

  /// For a client that knows it is talking to a proxy, by HTTP or SOCKS5.
  io::Task<> serve_proxy();

  /// For a client that believes it has reached the origin.
  io::Task<> serve_transparently();

  /// Says that there is no room for this connection.
  io::Task<> turn_away();

  [[nodiscard]] bool identified() const { return caller_ != nullptr; }

 private:
  /// How the client asked for its tunnel, and so how it is answered.
  enum class Entrance : std::uint8_t { connect, socks, transparent };

  io::Task<> finish(Afterwards afterwards);
  io::Task<Afterwards> serve_request();
  io::Task<Objection> identify(const std::optional<std::string>& token);
  io::Task<Rejection> record_malformed(std::string_view sent, std::string problem, unsigned status);
  io::Task<Rejection> record_excess();
  io::Task<Afterwards> refuse(std::string_view sent, std::string problem, unsigned status = 400);
  io::Task<Afterwards> reject(Rejection rejection, const RequestHead* request = nullptr);

  io::Task<Afterwards> serve_socks();
  io::Task<bool> greet_by_socks();
  io::Task<Afterwards> enter_tunnel(Result<net::Endpoint> target, Entrance entrance);
  io::Task<Afterwards> answer_entrance(Entrance entrance, Objection objection);
  io::Task<Afterwards> carry_opaquely(Entrance entrance);
  io::Task<Afterwards> explore_tunnel();
  io::Task<Opening> await_opening();
  io::Task<Opening> await_either_side();
  io::Task<Afterwards> begin_tls();
  [[nodiscard]] net::Endpoint raw_target() const;
  [[nodiscard]] std::optional<net::Endpoint> tunnel_for(const RequestHead& head) const;

  Services* services_;
  Doorkeeper* doorkeeper_ = nullptr;
  std::shared_ptr<Caller> caller_;
  io::Stream client_;
  std::shared_ptr<void> seat_;
  /// Once a token has been shown.
  actors::Share share_;
  std::optional<net::Endpoint> tunnel_;
  /// The client dialled loopback itself, and has not said whether by address or as "localhost".
  bool nameless_ = false;
  std::optional<std::string> server_name_;
  std::unique_ptr<Origin> origin_;
};

}  // namespace tipstaff::http
