// The guarded DevTools endpoint, and its clients.
#pragma once

#include <list>
#include <string>

#include "adapters/browser/driver.hpp"
#include "adapters/net/web.hpp"

namespace tipstaff::cdp {

class Endpoint {
 public:
  Endpoint(Station& station, io::Socket listener, std::string key);

  [[nodiscard]] std::list<Driver>& drivers() { return drivers_; }

 private:
  io::Task<io::WebResponse> answer(const io::WebRequest& request);
  io::Task<> serve(io::Stream& stream, std::string handshake);

  Station& station_;
  std::string key_;
  std::list<Driver> drivers_;
  io::WebServer server_;
};

}  // namespace tipstaff::cdp
