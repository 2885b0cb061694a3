#include "kernel/policy/offer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::policy {

Result<std::string> parse_image_name(std::string_view text) {
  const auto in_name = [](char c) {
    return text::is_alphanumeric(c) || text::has_any_of({&c, 1}, "-_./:@");
  };
  if (!text.empty() && text::is_alphanumeric(text.front()) && std::ranges::all_of(text, in_name)) {
    return std::string{text};
  }
  return failure(fmt::format("{} is not the name of an image", text::quote(text)));
}

std::string full_image_name(std::string_view image) {
  // A colon before the last slash belongs to the registry's port.
  const bool versioned = text::has_any_of(image.substr(image.rfind('/') + 1), ":@");
  return std::string{image} + (versioned ? "" : ":latest");
}

std::optional<std::string> not_offered(const SandboxRules& rules, const Command& command) {
  const std::string implied = command.image.empty() ? "bwrap" : "docker";
  const std::string& provider = command.sandbox.empty() ? implied : command.sandbox;
  if (std::ranges::count(rules.providers, provider) == 0) return "the provider " + provider;

  if (command.image.empty() ||
      std::ranges::count(rules.images, full_image_name(command.image), full_image_name) != 0) {
    return std::nullopt;
  }
  return "the image " + command.image;
}

}  // namespace tipstaff::policy
