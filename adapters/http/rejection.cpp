#include "adapters/http/rejection.hpp"

#include <fmt/format.h>

#include "kernel/text/explain.hpp"

namespace tipstaff::http {
namespace {

constexpr std::size_t longest_essence = 900;
constexpr std::string_view report_prefix = "tipstaff: ";

}  // namespace

std::string Rejection::essence() const {
  std::string_view rest = report;
  if (rest.starts_with(report_prefix)) rest.remove_prefix(report_prefix.size());
  if (rest.ends_with('\n')) rest.remove_suffix(1);

  std::string line;
  for (const char character : rest.substr(0, longest_essence)) {
    if (character == '\n') {
      line += "; ";
    } else if (character != ' ' || !line.ends_with(' ')) {
      line += character >= ' ' && character <= '~' ? character : '?';
    }
  }
  return line;
}

Rejection saying(unsigned status, std::string_view cause) {
  return {status, fmt::format("{}{}\n", report_prefix, cause)};
}

Rejection unauthenticated(std::string_view cause) {
  return saying(407, fmt::format("refused, because {}\n"
                                 "  Give the agent's token as the proxy's password.",
                                 cause));
}

Rejection denied(const Action& action, const Verdict& verdict) {
  unsigned status = 403;
  if (verdict.reason == Reason::malformed) status = 400;
  if (verdict.reason == Reason::unavailable) status = 503;
  return {status, text::report(action, verdict)};
}

Rejection unavailable(std::string_view cause) {
  return saying(503, fmt::format("refused, because {}", cause));
}

Rejection origin_failed(std::string_view cause) {
  return saying(502, cause);
}

Rejection dropped(std::string_view cause) {
  return saying(0, cause);
}

void write_rejection(std::string& out, const Rejection& rejection, const RequestHead* request,
                     bool keep_open) {
  ResponseHead head;
  head.status = rejection.status;
  head.reason = std::string{report_prefix} + rejection.essence();
  head.framing = {Framing::Kind::length, rejection.report.size()};

  head.fields.set("Content-Type", "text/plain; charset=utf-8");
  head.fields.set("Cache-Control", "no-store");
  head.fields.set("Tipstaff-Refusal", rejection.essence());
  if (head.status == 407) head.fields.set("Proxy-Authenticate", "Basic realm=\"Tipstaff\"");
  head.fields.set("Connection", keep_open ? "keep-alive" : "close");

  write_head(out, head);
  if (request == nullptr || request->method != "HEAD") out += rejection.report;
}

}  // namespace tipstaff::http
