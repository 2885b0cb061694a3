// From a request to its response: the guard, then the login, then the route.
#pragma once

#include <cstdint>
#include <string>

#include "actors/capabilities/services.hpp"
#include "adapters/console/changes.hpp"
#include "adapters/console/guard.hpp"
#include "adapters/console/history.hpp"
#include "adapters/console/logins.hpp"
#include "adapters/console/parameters.hpp"
#include "adapters/os/home.hpp"

namespace tipstaff::console {

class Site {
 public:
  Site(capabilities::Services& services, const os::Home& home, std::uint16_t port,
       const ConsoleOptions& options);

  api::ConsoleLink mint_link();

  /// The request must outlive the task.
  io::Task<WebResponse> answer(const WebRequest& request);

 private:
  io::Task<WebResponse> answer_call(const WebRequest& request, std::string identity);
  io::Task<WebResponse> log_in(const WebRequest& request, const Parameters& given,
                               std::string identity);
  io::Task<WebResponse> log_out(const WebRequest& request, std::string login);
  io::Task<> save_logins();
  [[nodiscard]] WebResponse greet(const std::string& identity) const;

  [[nodiscard]] std::optional<std::string> login_of(const WebRequest& request,
                                                    std::string_view identity) const;
  [[nodiscard]] std::string cookie_field(const WebRequest& request, std::string_view value,
                                         Duration lifetime) const;
  [[nodiscard]] Instant now() const { return services_.runtime.loop().now(); }

  capabilities::Services& services_;
  /// It has the port in it, so that the consoles of several homes do not overwrite each other's.
  std::string cookie_name_;
  Guard guard_;
  Logins logins_;
  Changes changes_;
  History history_;
};

}  // namespace tipstaff::console
