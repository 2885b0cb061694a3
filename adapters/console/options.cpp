#include "adapters/console/options.hpp"

#include <algorithm>
#include <charconv>

#include "kernel/base/sha256.hpp"
#include "kernel/net/request.hpp"
#include "kernel/text/ascii.hpp"

namespace tipstaff::console {

Result<std::string> parse_origin(std::string_view written) {
  const auto request = net::parse_url("GET", written);
  if (!request) return failure(request.error());
  if (request->path != "/" || request->query) return failure("an origin has no path or query");

  const std::string& host = request->host.text;
  if (!request->secure && host != "127.0.0.1" && host != "localhost") {
    return failure("it must be https, or a login would cross the network in the clear");
  }

  std::string origin = net::url_of(*request);
  origin.pop_back();
  return origin;
}

Result<std::string> parse_identity_field(std::string_view written) {
  const auto fits = [](char c) { return text::is_alphanumeric(c) || c == '-'; };
  if (written.empty() || !std::ranges::all_of(written, fits)) {
    return failure("give a header's name, such as \"X-Forwarded-User\"");
  }
  return text::lower_case(written);
}

Result<Digest> parse_secret_hash(std::string_view written) {
  Digest hash;
  if (written.size() != 2 * hash.bytes.size() ||
      !std::ranges::all_of(written, text::is_hex_digit)) {
    return failure("give the 64 hexadecimal digits of the secret's SHA-256");
  }
  for (std::size_t at = 0; at < hash.bytes.size(); ++at) {
    const std::string_view digits = written.substr(2 * at, 2);
    std::from_chars(digits.begin(), digits.end(), hash.bytes.at(at), 16);
  }

  if (hash == sha256("")) return failure("that is the SHA-256 of an empty secret");
  return hash;
}

}  // namespace tipstaff::console
