// The YAML at the top of a SKILL.md.
#pragma once

#include <yaml-cpp/yaml.h>

#include <string_view>

#include "kernel/base/result.hpp"
#include "kernel/skill/manifest.hpp"

namespace tipstaff::skill {

/// A map, which is empty when there is no front matter. Its nodes' marks count the file's lines.
tl::expected<YAML::Node, Remark> parse_front_matter(std::string_view skill_md);

}  // namespace tipstaff::skill
