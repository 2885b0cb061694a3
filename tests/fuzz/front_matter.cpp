// The input is a SKILL.md.
#include "kernel/skill/front_matter.hpp"

#include "kernel/net/host.hpp"
#include "kernel/skill/folder.hpp"
#include "tests/fuzz/targets.hpp"

namespace tipstaff::fuzz {
namespace {

std::string with_line_ends(std::string_view text, std::string_view ending) {
  std::string out;
  while (!text.empty()) {
    out.append(skill::take_line(text)).append(ending);
  }
  return out;
}

bool same_manifest(const skill::Manifest& left, const skill::Manifest& right) {
  return left.name == right.name && left.description == right.description &&
         left.needs == right.needs && left.allowed_tools == right.allowed_tools &&
         left.errors.size() == right.errors.size();
}

}  // namespace

void front_matter(std::string_view input) {
  const std::string unix_text = with_line_ends(input, "\n");
  const auto root = skill::parse_front_matter(input);
  const skill::Manifest manifest = skill::read_manifest(input);

  if (root) {
    require(root->IsMap(), "front matter is a map");
  } else {
    const auto lines = static_cast<std::uint32_t>(std::ranges::count(unix_text, '\n'));
    require(root.error().line >= 1 && root.error().line <= lines, "an error names a real line");
    require(!manifest.errors.empty() && manifest.needs == SkillNeeds{},
            "what cannot be read is an error, and asks for nothing");
  }

  for (const BoundHost& domain : manifest.needs.domains) {
    require(net::parse_host(domain.host.text) == domain.host, "each domain is canonical");
  }

  // A NUL near the start is taken for UTF-16, and line ends move what is near.
  if (input.substr(0, 16).find('\0') != std::string_view::npos) return;
  require(same_manifest(skill::read_manifest(with_line_ends(input, "\r\n")), manifest),
          "the kind of line end changes nothing");
}

}  // namespace tipstaff::fuzz
