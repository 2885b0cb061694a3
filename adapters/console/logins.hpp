// Who is logged in to the console.
//
// A login is a cookie and a key. Browsers send a cookie to every port of a host, so the cookie
// alone is worth nothing. The key is given out once and stays with the page's origin, which derives
// its token from it: HMAC-SHA256(key, origin + " " + boot). `boot` is new at each start of the
// daemon, so whoever takes the port while the daemon is down learns no token that will be good.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "schemas/scalars.hpp"

namespace tipstaff::console {

constexpr Duration link_lifetime = std::chrono::minutes{2};
constexpr Duration login_lifetime = std::chrono::hours{24};

struct Login {
  /// Whom a reverse proxy vouched for. It must do so again with each request.
  std::string identity;
  /// Whether it outlives a restart, for which its key must be in a file.
  bool lasting = false;
  std::string key;
  Instant expires;
};

struct Admission {
  std::string cookie;
  std::string key;
};

/// What a request shows.
struct Credentials {
  std::span<const std::string_view> cookies;
  std::string_view token;
  std::string_view origin;
  std::string_view identity;
  /// Of the secret that makes a person. When that changes, every login and link ends.
  Digest person;
};

class Logins {
 public:
  /// A file that is missing or damaged logs everybody out.
  explicit Logins(std::filesystem::path file);

  [[nodiscard]] const std::string& boot() const { return boot_; }

  /// The secret of a link.
  std::string mint_code(const Digest& person, Instant now);

  /// True at most once for each code.
  bool redeem(std::string_view code, const Digest& person, Instant now);

  /// Sets the login's key and expiry.
  Admission admit(Login login, const Digest& person, Instant now);

  /// Names the login that the credentials prove.
  [[nodiscard]] std::optional<std::string> find(const Credentials& shown, Instant now) const;

  void end(const std::string& name);

  /// What brings the file up to date after `admit` or `end`, on any thread. Empty when it is.
  [[nodiscard]] std::function<void()> take_saving();

 private:
  void load();

  std::filesystem::path file_;
  std::string boot_;
  bool unsaved_ = false;
  /// Both by the hash of their secret.
  std::map<std::string, Instant> codes_;
  std::map<std::string, Login> logins_;
};

}  // namespace tipstaff::console
