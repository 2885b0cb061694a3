#include "actors/capabilities/host_paths.hpp"

#include "kernel/text/ascii.hpp"

namespace tipstaff::capabilities {
namespace {

bool continues_name(char c) {
  constexpr unsigned char last_ascii = 0x7f;
  return text::is_alphanumeric(c) || text::has_any_of({&c, 1}, "._-~+@%") ||
         static_cast<unsigned char>(c) > last_ascii;
}

/// The deepest one, since one folder may be inside another.
const actors::SharedFolder* folder_at_start(std::string_view text,
                                            std::span<const actors::SharedFolder> folders) {
  const actors::SharedFolder* found = nullptr;
  for (const actors::SharedFolder& folder : folders) {
    const std::size_t length = folder.host.size();
    if (!text.starts_with(folder.host)) continue;
    if (text.size() > length && continues_name(text[length])) continue;
    if (found == nullptr || length > found->host.size()) found = &folder;
  }
  return found;
}

}  // namespace

std::string translate_host_paths(std::string_view text,
                                 std::span<const actors::SharedFolder> folders) {
  std::string translated;
  for (std::size_t at = 0; at < text.size();) {
    const bool begins_path =
        text[at] == '/' && (at == 0 || (text[at - 1] != '/' && !continues_name(text[at - 1])));
    const auto* folder = begins_path ? folder_at_start(text.substr(at), folders) : nullptr;
    if (folder == nullptr) {
      translated += text[at++];
    } else {
      translated += folder->at;
      at += folder->host.size();
    }
  }
  return translated;
}

}  // namespace tipstaff::capabilities
