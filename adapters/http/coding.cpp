#include "adapters/http/coding.hpp"

#include <fmt/format.h>

namespace tipstaff::http {
namespace {

std::optional<content::Wrapping> wrapping_named(std::string_view coding) {
  if (same_name(coding, "identity")) return content::Wrapping::plain;
  if (same_name(coding, "gzip") || same_name(coding, "x-gzip")) return content::Wrapping::gzip;
  if (same_name(coding, "deflate")) return content::Wrapping::deflate;
  return std::nullopt;
}

}  // namespace

std::optional<content::Wrapping> wrapping_of(const Head& head) {
  const std::vector<std::string_view> codings = head.fields.members("Content-Encoding");
  if (codings.empty()) return content::Wrapping::plain;
  return codings.size() == 1 ? wrapping_named(codings.front()) : std::nullopt;
}

void accept_known_codings(RequestHead& head) {
  std::vector<std::string_view> offers = head.fields.members("Accept-Encoding");
  const auto is_unknown = [](std::string_view offer) {
    return !wrapping_named(offer.substr(0, offer.find_first_of("; \t")));
  };
  if (std::erase_if(offers, is_unknown) == 0) return;

  if (offers.empty()) offers.emplace_back("identity");
  head.fields.set("Accept-Encoding", fmt::format("{}", fmt::join(offers, ", ")));
}

}  // namespace tipstaff::http
