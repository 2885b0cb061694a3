// Policy text for a person to review. What goes in may be untrusted, and cannot add a key or a
// line.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "schemas/scalars.hpp"

namespace tipstaff::policy {

/// An empty list is left out, and so stands for "any".
struct DraftRule {
  std::string comment;
  Host host;
  std::vector<std::uint16_t> ports;
  std::vector<std::string> methods;
  std::vector<std::string> paths;
  std::string action = "allow";
  bool clean_only = false;
};

/// A [[network.rule]] table after an empty line.
std::string to_toml(const DraftRule& rule);

/// One line, with its newline.
std::string toml_comment(std::string_view text);

std::string toml_string(std::string_view text);
std::string toml_list(const std::vector<std::string>& texts);

/// As many of a path's leading segments as a rule can name, each with its slash, in safe ASCII.
std::vector<std::string> nameable_segments(std::string_view path);

}  // namespace tipstaff::policy
