#include "tools/daemon/person_secret.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/capabilities/token.hpp"
#include "adapters/os/files.hpp"
#include "kernel/base/base64.hpp"
#include "kernel/base/limits.hpp"
#include "kernel/base/sha256.hpp"

namespace tipstaff::daemon {
namespace {

using capabilities::PersonSecret;
using capabilities::Verifier;

/// The salt and the hash follow it, joined and in Base64.
constexpr std::string_view verifier_format = "scrypt-16-8-1 ";

tl::unexpected<std::string> unfit(const std::filesystem::path& path, std::string_view why) {
  return failure(fmt::format("{} {}: remove it to get a new Person key", path.string(), why));
}

Result<std::string> read_line(const std::filesystem::path& path) {
  auto line = os::read_file(path, kibibyte);
  if (line && line->ends_with('\n')) line->pop_back();
  return line;
}

Result<void> remove_file(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::remove(path, error);
  if (error) return failure(fmt::format("cannot remove {}: {}", path.string(), error.message()));
  return {};
}

Result<PersonSecret> read_verifier(const std::filesystem::path& path) {
  const auto line = read_line(path);
  if (!line) return failure(line.error());

  const auto bytes = line->starts_with(verifier_format)
                         ? from_base64(line->substr(verifier_format.size()))
                         : std::nullopt;
  if (!bytes || bytes->size() != 2 * sizeof(Digest)) return unfit(path, "is damaged");

  Verifier verifier;
  std::copy_n(bytes->begin(), sizeof(Digest), verifier.salt.bytes.begin());
  std::copy_n(bytes->begin() + sizeof(Digest), sizeof(Digest), verifier.hash.bytes.begin());
  return verifier;
}

Result<PersonSecret> read_key(const std::filesystem::path& path) {
  using std::filesystem::perms;
  constexpr std::size_t shortest = 32;

  const perms others = perms::group_all | perms::others_all;
  if ((std::filesystem::status(path).permissions() & others) != perms::none) {
    return unfit(path, "is open to other users");
  }

  const auto key = read_line(path);
  if (!key) return failure(key.error());
  if (key->size() < shortest) return unfit(path, "is too short");
  return sha256(*key);
}

}  // namespace

Result<PersonSecret> load_person_secret(const os::Home& home) {
  if (auto made = os::make_private_folder(home.keys()); !made) return failure(made.error());

  // Where a crash has left both, the passphrase holds.
  if (std::filesystem::exists(home.passphrase())) return read_verifier(home.passphrase());
  if (std::filesystem::exists(home.person_key())) return read_key(home.person_key());
  return store_person_secret(home, std::nullopt);
}

Result<PersonSecret> store_person_secret(const os::Home& home,
                                         const std::optional<Verifier>& verifier) {
  if (!verifier) {
    const capabilities::Token key = capabilities::mint_token();
    return os::write_private_file(home.person_key(), key.text + "\n")
        .and_then([&] { return remove_file(home.passphrase()); })
        .map([&] { return PersonSecret{key.hash}; });
  }

  const std::string bytes = std::string{bytes_of(verifier->salt)}.append(bytes_of(verifier->hash));
  const std::string line = fmt::format("{}{}\n", verifier_format, base64(bytes));
  return os::write_private_file(home.passphrase(), line)
      .and_then([&] { return remove_file(home.person_key()); })
      .map([&] { return PersonSecret{*verifier}; });
}

}  // namespace tipstaff::daemon
