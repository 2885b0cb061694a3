#include "kernel/secret/binding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "kernel/net/host.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::secret {
namespace {

constexpr std::size_t longest_secret_name = 128;
constexpr std::size_t longest_prefix = 32;
constexpr std::size_t longest_key = 128;

constexpr auto usual_headers = std::to_array<std::string_view>({
    "authorization",
    "api-key",
    "apikey",
    "private-token",
    "x-api-key",
    "x-api-token",
    "x-auth-token",
    "x-goog-api-key",
});

/// A secret in one of these would change what was judged, or how the request is framed.
constexpr auto structural_headers = std::to_array<std::string_view>({
    "connection",
    "content-length",
    "host",
    "proxy-authorization",
    "transfer-encoding",
    "upgrade",
});

bool is_made_of(std::string_view word, std::string_view signs) {
  return std::ranges::all_of(
      word, [&](char c) { return text::is_alphanumeric(c) || text::has_any_of({&c, 1}, signs); });
}

/// Keys come from agents too, and end up in a command that a person pastes into a shell.
bool is_key(std::string_view key) {
  return !key.empty() && key.size() <= longest_key && is_made_of(key, "-_.");
}

bool reaches(const BoundHost& bound, const Host& host) {
  return bound.below ? net::is_below(host, bound.host) : host == bound.host;
}

bool can_be_named(const SecretPlace& place) {
  return is_key(place.key) && (place.part != RequestPart::header ||
                               std::ranges::count(structural_headers, place.key) == 0);
}

}  // namespace

Result<SecretName> parse_name(std::string_view text) {
  if (text.empty() || text.size() > longest_secret_name || text::is_digit(text.front()) ||
      !is_made_of(text, "_")) {
    return failure(
        "a secret is named like an environment variable, such as GITHUB_TOKEN, and its value is "
        "given apart from its name");
  }
  return SecretName{std::string{text}};
}

Result<BoundHost> parse_bound_host(std::string_view text) {
  const auto refuse = [text](std::string_view cause) {
    return failure(fmt::format("{} {}", text::quote(text), cause));
  };
  BoundHost bound{.below = text.starts_with("*.")};
  const std::string_view name = text.substr(bound.below ? 2 : 0);
  if (text::has_any_of(name, "/"))
    return refuse("is not a host; leave out the scheme and the path");
  if (text::has_any_of(name, "*,")) {
    return refuse(R"(is not one host; give each by itself, or "*.example.com" for subdomains)");
  }

  if (auto host = net::parse_host(name)) {
    bound.host = std::move(*host);
  } else if (auto endpoint = net::parse_endpoint(name, std::nullopt)) {
    bound.host = std::move(endpoint->host);
    bound.port = endpoint->port;
  } else {
    return failure(text::has_any_of(name, ":") ? endpoint.error() : host.error());
  }

  if (bound.below && (net::is_address(bound.host) || !text::has_any_of(bound.host.text, "."))) {
    return refuse(R"(is too wide; a wildcard needs a domain, as in "*.example.com")");
  }
  return bound;
}

Result<SecretPlace> parse_place(std::string_view text) {
  if (text == "body") return SecretPlace{RequestPart::body};

  const std::string_view key = text.substr(text.find(':') + 1);
  SecretPlace place;
  if (text.starts_with("header:")) place = {RequestPart::header, text::lower_case(key)};
  if (text.starts_with("query:")) place = {RequestPart::query, std::string{key}};
  if (can_be_named(place)) return place;

  return failure(fmt::format("{} {}", text::quote(text),
                             is_key(place.key)
                                 ? "cannot carry a secret"
                                 : "is not a place; write header:NAME, query:KEY or body, with "
                                   "letters, digits, '-', '_' or '.' in the name"));
}

Result<std::string> parse_prefix(std::string_view text) {
  if (text.size() <= longest_prefix && is_made_of(text, "-_.")) return std::string{text};
  return failure(fmt::format(
      "a prefix is at most {} letters, digits, '-', '_' or '.', such as ghp_", longest_prefix));
}

std::string to_string(const BoundHost& bound) {
  return (bound.below ? "*." : "") +
         (bound.port == 0 ? bound.host.text : net::to_string({bound.host, bound.port}));
}

std::string to_string(const SecretPlace& place) {
  if (place.part == RequestPart::body) return "body";
  return (place.part == RequestPart::header ? "header:" : "query:") + place.key;
}

bool is_usual(const SecretPlace& place) {
  return place.part == RequestPart::header && std::ranges::count(usual_headers, place.key) > 0;
}

bool names_host(const SecretBinding& binding, const Host& host) {
  return std::ranges::any_of(binding.hosts,
                             [&](const BoundHost& bound) { return reaches(bound, host); });
}

std::optional<std::string_view> reason_to_withhold(const SecretUse& use) {
  if (!use.secure) return "it is sent only over verified TLS";

  // A body may just be quoting the placeholder, which is no reason to trouble a person.
  if (!use.binding) return can_be_named(use.place) ? std::nullopt : std::optional{"it is not set"};

  const auto serves = [&](const BoundHost& bound) {
    return reaches(bound, use.host) && (bound.port == 0 || bound.port == use.port);
  };
  if (std::ranges::none_of(use.binding->hosts, serves)) return "it is not bound to this host";
  if (!is_usual(use.place) && std::ranges::count(use.binding->places, use.place) == 0) {
    return "it is not bound to this part of a request";
  }
  return std::nullopt;
}

SecretBinding binding_for(const SecretUse& use) {
  SecretBinding binding{.hosts = {{.host = use.host}}};
  if (!use.wanted.empty()) binding.hosts = use.wanted;
  if (!is_usual(use.place)) binding.places.push_back(use.place);
  return binding;
}

std::string command_to_set(const SecretUse& use) {
  std::string command = "tipstaff secret set " + use.name.text;
  for (const BoundHost& bound : binding_for(use).hosts) {
    command += fmt::format(" --host {1}{0}{1}", to_string(bound), bound.below ? "'" : "");
  }
  return command + (is_usual(use.place) ? "" : " --in " + to_string(use.place));
}

}  // namespace tipstaff::secret
