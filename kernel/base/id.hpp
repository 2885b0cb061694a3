#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace tipstaff {

/// 60 bits, so that ids do not collide in a log of many millions of records.
constexpr std::size_t id_length = 12;

/// An id that is easy to read out and type, from at least `id_length` unpredictable bytes.
inline std::string id_from(std::string_view bytes) {
  constexpr std::string_view alphabet = "0123456789abcdefghjkmnpqrstvwxyz";
  std::string id;
  for (const unsigned char byte : bytes.substr(0, id_length))
    id += alphabet[byte % alphabet.size()];
  return id;
}

}  // namespace tipstaff
