#include "adapters/prax/router.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "actors/capabilities/background.hpp"
#include "adapters/net/wait.hpp"
#include "kernel/text/ascii.hpp"

namespace tipstaff::prax {
namespace {

constexpr std::size_t largest_upload = 100 * mebibyte;

/// So that a stranger's request can still be read, and answered with 401.
constexpr std::size_t largest_unadmitted = 64 * kibibyte;

/// What stands for the pattern's parameter. Nothing if the path is another.
std::optional<std::string_view> parameter_in(std::string_view path, std::string_view pattern) {
  const std::size_t open = pattern.find('{');
  if (open == std::string_view::npos) {
    return path == pattern ? std::optional{std::string_view{}} : std::nullopt;
  }

  const std::string_view after = pattern.substr(pattern.find('}') + 1);
  if (!path.starts_with(pattern.substr(0, open)) || !path.ends_with(after)) return std::nullopt;
  if (path.size() <= open + after.size()) return std::nullopt;

  const std::string_view parameter = path.substr(open, path.size() - open - after.size());
  if (text::has_any_of(parameter, "/") && !pattern.ends_with("{path}")) return std::nullopt;
  return parameter;
}

std::string_view presented_token(const io::WebRequest& request) {
  constexpr std::string_view scheme = "bearer ";
  const std::string_view authorization = request.only("authorization");
  if (text::lower_case(authorization.substr(0, scheme.size())) != scheme) {
    return request.only("x-api-key");
  }
  return authorization.substr(scheme.size());
}

bool takes_method(const Route& route, const io::WebRequest& request) {
  return route.method.empty() || route.method == request.method;
}

std::string wrong_role(const Route& route, api::Role given) {
  if (given == api::Role::taint) return "the taint token can only raise taint";

  std::vector<std::string_view> names;
  names.reserve(route.roles.size());
  for (const api::Role role : route.roles) {
    names.push_back(name_of(role));
  }
  return fmt::format("this route takes a token of the role {}, and that one's is {}",
                     fmt::join(names, " or "), name_of(given));
}

/// A long one is parsed beside the loop, where the work may outlive the request.
io::Task<Answer<void>> parse_body(capabilities::Services& services, const AgentName& agent,
                                  const std::string& text,
                                  const std::shared_ptr<Result<Body>>& body) {
  std::function<Answer<void>()> work = [text, limits = services.limits, body] {
    *body = Body::parse(text, limits);
    return Answer<void>{};
  };
  io::Pending<Answer<void>> done;
  capabilities::background_of(services).run_if_large<void>(agent, text.size(), std::move(work),
                                                           done.setter());
  co_return co_await done.get();
}

}  // namespace

Router::Router(io::Loop& loop, capabilities::Services& services, ListenerOptions options)
    : site_{.loop = loop, .services = services, .options = std::move(options)} {
  families_.push_back({own_routes(), "error", HttpStatus::bad_request, false});

  const std::optional<PraxOptions>& prax = site_.options.prax;
  if (!prax) return;
  families_.push_back({approval_routes(), "detail", HttpStatus::unprocessable});
  families_.push_back({browser_routes(), "detail", HttpStatus::unprocessable});
  families_.push_back({command_routes(), "detail", HttpStatus::unprocessable});
  families_.push_back({file_routes(), "detail", HttpStatus::unprocessable});
  families_.push_back({gate_routes(), "error", HttpStatus::bad_request});
  families_.push_back({provider_routes(), "error", HttpStatus::bad_request});
  // Last, since it takes whatever else is under /api/external.
  families_.push_back({teamwork_routes(), "detail", HttpStatus::unprocessable});
}

io::WebTerms Router::terms_for(const io::WebRequest& head) {
  const Match found = match(head);
  if (found.route == nullptr) return {.largest_body = largest_unadmitted};
  const auto holder = admit(head, found);
  if (!holder) {
    return {.largest_body = largest_unadmitted,
            .if_larger = io::problem(HttpStatus::too_large,
                                     "the body was not read: " + holder.error().message)};
  }

  const AgentName& agent = holder->identity.agent;
  io::WebTerms terms{.largest_body = largest_upload,
                     .shares = io::WebTerms::Shares{.request = requests_.share_of(agent),
                                                    .body = bodies_.share_of(agent),
                                                    .reply = replies_.share_of(agent)}};
  if (found.route->takes != Takes::bytes) {
    terms.largest_body = site_.services.limits.tool_arguments;
    terms.if_larger = io::problem(
        HttpStatus::too_large,
        fmt::format("the body is over {} bytes (limits.tool_arguments)", terms.largest_body));
  }
  return terms;
}

io::Task<io::WebResponse> Router::answer(const io::WebRequest& request) {
  if (request.method == "GET" && request.path == "/healthz") {
    co_return io::WebResponse{.type = "text/plain", .body = ""};
  }

  const Match found = match(request);
  if (found.route == nullptr) {
    co_return io::problem(HttpStatus::not_found,
                          site_.options.prax
                              ? "there is no such route"
                              : "there is no such route. Prax's need [http.prax] in the settings");
  }

  Response response = problem_of(HttpStatus::unavailable, "refused, because of a fault");
  try {
    response = co_await visit(request, found);
  } catch (const std::exception& fault) {
    spdlog::error("fault in {}: {}", found.route->path, fault.what());
  }
  if (response) co_return std::move(*response);

  boost::json::object worded;
  worded[found.family->error_key] = response.error().message;
  io::WebResponse refusal = json_response(worded, response.error().status);
  if (refusal.status == HttpStatus::unauthorized) refusal.fields = {{"WWW-Authenticate", "Bearer"}};
  co_return refusal;
}

Router::Match Router::match(const io::WebRequest& request) const {
  for (const Family& family : families_) {
    for (const Route& route : family.routes) {
      const auto parameter = parameter_in(request.path, route.path);
      if (parameter) return {&family, &route, *parameter};
    }
  }
  return {};
}

tl::expected<capabilities::Holder, Problem> Router::admit(const io::WebRequest& request,
                                                          const Match& found) const {
  if (!takes_method(*found.route, request)) {
    return problem_of(HttpStatus::method_not_allowed,
                      fmt::format("this route takes {}", found.route->method));
  }

  const std::string_view token = presented_token(request);
  if (token.empty()) {
    return problem_of(HttpStatus::unauthorized,
                      "give a token, as `Authorization: Bearer TOKEN` or `X-API-Key: TOKEN`");
  }
  auto holder = capabilities::holder_of(site_.services, token);
  if (!holder && holder.error().code == RefusalCode::forbidden) {
    return problem_of(HttpStatus::unauthorized, holder.error().message);
  }
  if (!holder) return problem_of(holder.error());

  const api::Identity& identity = holder->identity;
  if (std::ranges::count(found.route->roles, identity.role) == 0) {
    return problem_of(HttpStatus::forbidden, wrong_role(*found.route, identity.role));
  }
  if (found.family->of_prax && identity.role != api::Role::person &&
      identity.agent != site_.options.prax->agent) {
    return problem_of(HttpStatus::forbidden, "the token is not of the agent in http.prax.agent");
  }
  return std::move(*holder);
}

io::Task<Response> Router::visit(const io::WebRequest& request, Match found) {
  auto holder = admit(request, found);
  if (!holder) co_return tl::unexpected{holder.error()};

  const auto body = std::make_shared<Result<Body>>();
  if (found.route->takes == Takes::json) {
    const Answer<void> read =
        co_await parse_body(site_.services, holder->identity.agent, request.body, body);
    if (!read) co_return problem_of(read.error());
  }
  if (!*body) co_return problem_of(found.family->bad_body, body->error());

  Visit visit{site_,           request,          presented_token(request), std::move(*holder),
              found.parameter, std::move(**body)};
  co_return co_await found.route->answer(visit);
}

}  // namespace tipstaff::prax
