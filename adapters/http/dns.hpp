// DNS as a sandbox sees it. Every name exists, and no query leaves. All of this is pure.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "kernel/base/result.hpp"
#include "schemas/scalars.hpp"

namespace tipstaff::http {

/// Gives names addresses from 127.128.0.0/9, so that a connection to one says which name it is for.
class SyntheticNames {
 public:
  /// Beyond this, the name that was asked for longest ago is forgotten.
  static constexpr std::size_t most_names = 8192;

  /// It comes from the name's hash. So an address that a client kept across a restart of the daemon
  /// is unknown or right, rather than another name's.
  std::uint32_t address_of(const Host& name);

  /// The name behind a synthetic address. Any other host stands for itself.
  [[nodiscard]] Result<Host> meaning_of(const Host& host) const;

 private:
  struct Entry {
    Host name;
    std::list<std::uint32_t>::iterator use;
  };

  std::map<std::uint32_t, Entry> entries_;
  std::list<std::uint32_t> uses_;
};

/// The response to one message (RFC 1035), or nothing for one that deserves none. A name has an A
/// record and no other.
std::optional<std::string> answer_query(std::string_view message, SyntheticNames& names);

}  // namespace tipstaff::http
