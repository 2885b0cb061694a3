#include "adapters/console/logins.hpp"

#include <fmt/core.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "adapters/os/files.hpp"
#include "kernel/base/limits.hpp"
#include "kernel/base/sha256.hpp"

namespace tipstaff::console {
namespace {

constexpr std::size_t most_logins = 256;

std::string fresh_secret() {
  return hex(os::random_bytes(32));
}

std::string name_of_secret(std::string_view secret, const Digest& person) {
  return hex(sha256({bytes_of(person), secret}));
}

bool is_token_of(std::string_view token, std::string_view key, std::string_view message) {
  Digest mac;
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
           reinterpret_cast<const unsigned char*>(message.data()), message.size(), mac.bytes.data(),
           nullptr) == nullptr) {
    throw std::runtime_error{"cannot compute an HMAC"};
  }

  const std::string expected = hex(mac);
  return token.size() == expected.size() &&
         CRYPTO_memcmp(token.data(), expected.data(), expected.size()) == 0;
}

}  // namespace

Logins::Logins(std::filesystem::path file) : file_{std::move(file)}, boot_{fresh_secret()} {
  load();
}

std::string Logins::mint_code(const Digest& person, Instant now) {
  std::erase_if(codes_, [&](const auto& code) { return code.second <= now; });

  std::string code = fresh_secret();
  codes_.emplace(name_of_secret(code, person), now + link_lifetime);
  return code;
}

bool Logins::redeem(std::string_view code, const Digest& person, Instant now) {
  const auto taken = codes_.extract(name_of_secret(code, person));
  return taken && now < taken.mapped();
}

Admission Logins::admit(Login login, const Digest& person, Instant now) {
  std::erase_if(logins_, [&](const auto& one) { return one.second.expires <= now; });
  if (logins_.size() >= most_logins) {
    const auto expiry = [](const auto& one) { return one.second.expires; };
    logins_.erase(std::ranges::min_element(logins_, {}, expiry));
  }

  Admission admission{.cookie = fresh_secret(), .key = fresh_secret()};
  login.key = admission.key;
  login.expires = now + login_lifetime;

  const bool lasting = login.lasting;
  logins_.emplace(name_of_secret(admission.cookie, person), std::move(login));
  if (lasting) unsaved_ = true;
  return admission;
}

std::optional<std::string> Logins::find(const Credentials& shown, Instant now) const {
  const std::string message = fmt::format("{} {}", shown.origin, boot_);
  for (const std::string_view cookie : shown.cookies) {
    const auto found = logins_.find(name_of_secret(cookie, shown.person));
    if (found == logins_.end()) continue;

    const Login& login = found->second;
    if (now < login.expires && login.identity == shown.identity &&
        is_token_of(shown.token, login.key, message)) {
      return found->first;
    }
  }
  return std::nullopt;
}

void Logins::end(const std::string& name) {
  const auto ended = logins_.extract(name);
  if (ended && ended.mapped().lasting) unsaved_ = true;
}

void Logins::load() {
  std::istringstream lines{os::read_file(file_, mebibyte).value_or("")};
  std::string name;
  std::string key;
  for (Duration::rep expires = 0; lines >> name >> key >> expires;) {
    logins_[name] = {.lasting = true, .key = key, .expires = Instant{Duration{expires}}};
  }
}

std::function<void()> Logins::take_saving() {
  if (!std::exchange(unsaved_, false)) return {};

  std::string lines;
  for (const auto& [name, login] : logins_) {
    if (!login.lasting) continue;
    lines += fmt::format("{} {} {}\n", name, login.key, login.expires.time_since_epoch().count());
  }

  return [file = file_, lines] {
    // A person must get in while the disk is full. The old file would bring back an ended login.
    if (const auto written = os::write_private_file(file, lines); !written) {
      spdlog::warn("the console's logins will not outlive a restart: {}", written.error());
      std::error_code ignored;
      std::filesystem::remove(file, ignored);
    }
  };
}

}  // namespace tipstaff::console
