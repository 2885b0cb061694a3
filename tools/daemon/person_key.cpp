#include "tools/daemon/person_key.hpp"

#include <fmt/core.h>

#include "actors/capabilities/token.hpp"
#include "adapters/os/files.hpp"
#include "kernel/base/limits.hpp"
#include "kernel/base/sha256.hpp"

namespace tipstaff::daemon {

Result<Digest> person_key_hash(const os::Home& home) {
  using std::filesystem::perms;
  constexpr std::size_t shortest = 32;
  const std::filesystem::path path = home.person_key();

  if (auto made = os::make_private_folder(home.keys()); !made) return failure(made.error());
  if (!std::filesystem::exists(path)) {
    const capabilities::Token key = capabilities::mint_token();
    return os::write_private_file(path, key.text + "\n").map([&] { return key.hash; });
  }

  const auto unfit = [&](std::string_view why) {
    return failure(fmt::format("{} {}: remove it to get a new key", path.string(), why));
  };
  const perms others = perms::group_all | perms::others_all;
  if ((std::filesystem::status(path).permissions() & others) != perms::none) {
    return unfit("is open to other users");
  }

  auto key = os::read_file(path, kibibyte);
  if (!key) return failure(key.error());
  if (key->ends_with('\n')) key->pop_back();
  if (key->size() < shortest) return unfit("is too short");
  return sha256(*key);
}

}  // namespace tipstaff::daemon
