// The local certificate authority.
#pragma once

#include <cstddef>
#include <filesystem>
#include <list>
#include <map>
#include <string>

#include "adapters/net/openssl.hpp"
#include "kernel/base/result.hpp"
#include "schemas/scalars.hpp"

namespace tipstaff::http {

class Issuer {
 public:
  static constexpr std::size_t most_leaves = 1024;

  /// Reads the authority from `folder`. It makes a new one if there is none, or if that one would
  /// expire within a year.
  static Result<Issuer> open(const std::filesystem::path& folder, Instant now);

  /// What clients must trust, as PEM.
  [[nodiscard]] const std::string& authority() const { return authority_pem_; }

  /// A certificate for a name or an address, with days of life left. The pointer is good until the
  /// next call.
  X509* leaf(const Host& host, Instant now);

  /// The key of every leaf. It is never stored.
  [[nodiscard]] EVP_PKEY* leaf_key() const { return leaf_key_.get(); }

 private:
  struct Leaf {
    Host host;
    io::Certificate certificate;
    Instant made;
  };

  Issuer(io::Key key, io::Certificate authority);

  [[nodiscard]] io::Certificate mint(const Host& host, Instant now) const;

  io::Key key_;
  io::Certificate authority_;
  std::string authority_pem_;
  io::Key leaf_key_;
  /// The most recently used first.
  std::list<Leaf> leaves_;
  std::map<Host, std::list<Leaf>::iterator> by_host_;
};

}  // namespace tipstaff::http
