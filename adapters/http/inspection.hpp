// The two TLS connections of an inspected tunnel.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "actors/ports/loop.hpp"
#include "adapters/http/issuer.hpp"
#include "schemas/terms.values.hpp"

namespace tipstaff::http {

class Inspection {
 public:
  Inspection(const actors::Loop& clock, Issuer issuer);
  Inspection(const Inspection&) = delete;
  Inspection& operator=(const Inspection&) = delete;
  ~Inspection() = default;

  [[nodiscard]] const std::string& authority() const { return issuer_.authority(); }

  /// Poses as the server that the client names, or else as `host`, which must outlive the
  /// handshake. A name that disagrees is denied inside TLS, where the client can read why.
  io::Tls toward_client(const Host& host);

  /// Its handshake fails unless the origin proves to be `host`, by the system's roots or by these.
  Result<io::Tls> toward_origin(const Host& host, std::span<const Authority> authorities);

 private:
  static int choose_certificate(SSL* tls, void* host);

  const actors::Loop* clock_;
  Issuer issuer_;
  io::TlsContext server_;
  /// By the text of the extra authorities. Loading the system's roots is slow.
  std::map<std::string, io::TlsContext> clients_;
};

/// The name that the client asked for.
std::optional<std::string> server_name(const SSL* tls);

}  // namespace tipstaff::http
