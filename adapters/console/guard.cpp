#include "adapters/console/guard.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "kernel/base/sha256.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::console {
namespace {

constexpr std::array<std::string_view, 3> agent_fields{"x-api-key", "authorization",
                                                       "x-agent-signature"};
constexpr std::string_view proxy_secret_field = "x-tipstaff-proxy";
constexpr std::size_t longest_identity = 256;

std::string_view authority_of(std::string_view origin) {
  return origin.substr(origin.find("//") + 2);
}

}  // namespace

Guard::Guard(std::uint16_t port, const ConsoleOptions& options)
    : origins_{fmt::format("http://127.0.0.1:{}", port)}, voucher_{options.voucher} {
  if (options.origin) origins_.push_back(*options.origin);
}

Result<void> Guard::screen(const WebRequest& request) const {
  for (const std::string_view field : agent_fields) {
    if (!request.has(field)) continue;
    return failure(fmt::format("the console is for people, and takes no request with {}", field));
  }

  const std::string host = text::lower_case(request.only("host"));
  if (std::ranges::count(origins_, host, authority_of) == 0) {
    return failure("the Host is not the console's: open " + own_origin());
  }

  const bool only_reads = request.method == "GET" || request.method == "HEAD";
  if (only_reads && !request.has("origin")) return {};
  if (std::ranges::count(origins_, request.only("origin")) == 0) {
    return failure("the Origin is not the console's");
  }
  return {};
}

Result<std::string> Guard::vouched_identity(const WebRequest& request) const {
  if (!voucher_ || !request.has(proxy_secret_field)) return "";
  if (sha256(request.only(proxy_secret_field)) != voucher_->secret) {
    return failure("the reverse proxy's secret is wrong");
  }

  const std::string_view identity = request.only(voucher_->identity_field);
  if (identity.empty() || identity.size() > longest_identity) {
    return failure("the reverse proxy must name one person in " + voucher_->identity_field);
  }
  if (!voucher_->users.empty() && std::ranges::count(voucher_->users, identity) == 0) {
    return failure(text::quote(identity) + " is not among the console's users");
  }
  return text::printable(identity);
}

}  // namespace tipstaff::console
