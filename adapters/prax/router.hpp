// From a request to its response: the route, then the token, then the body.
#pragma once

#include <string_view>
#include <vector>

#include "adapters/prax/route.hpp"

namespace tipstaff::prax {

class Router {
 public:
  Router(io::Loop& loop, capabilities::Services& services, ListenerOptions options);

  /// Only a token that the route takes gets to send much.
  io::WebTerms terms_for(const io::WebRequest& head);

  /// The request must outlive the task.
  io::Task<io::WebResponse> answer(const io::WebRequest& request);

 private:
  /// Routes that word their errors alike.
  struct Family {
    std::vector<Route> routes;
    std::string_view error_key;
    HttpStatus bad_body;
    bool of_prax = true;
  };

  struct Match {
    const Family* family = nullptr;
    const Route* route = nullptr;
    std::string_view parameter;
  };

  [[nodiscard]] Match match(const io::WebRequest& request) const;
  [[nodiscard]] tl::expected<capabilities::Holder, Problem> admit(const io::WebRequest& request,
                                                                  const Match& found) const;
  io::Task<Response> visit(const io::WebRequest& request, Match found);

  Site site_;
  std::vector<Family> families_;

  actors::Quota requests_{site_.services.limits.connections};
  actors::Quota bodies_{site_.services.limits.agent_backlog};
  actors::Quota replies_{site_.services.limits.agent_backlog};
};

}  // namespace tipstaff::prax
