// Answers DNS on a sandbox's own sockets.
#pragma once

#include "adapters/http/dns.hpp"
#include "adapters/net/socket.hpp"

namespace tipstaff::http {

io::Task<> serve_dns_datagrams(io::Socket socket, SyntheticNames& names);

/// One TCP connection, until the client closes it.
io::Task<> serve_dns_stream(io::Socket socket, SyntheticNames& names);

}  // namespace tipstaff::http
