// Bodies as the scanners' tests send them.
#pragma once

#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/content/compression.hpp"
#include "kernel/content/websocket.hpp"

namespace tipstaff::test {

/// Seed 0 cuts after every byte. Any other cuts at random, and may leave pieces empty.
inline std::vector<std::string> cut_up(std::string_view text, unsigned seed) {
  std::mt19937 random{seed};
  std::vector<std::string> pieces;
  while (!text.empty()) {
    pieces.emplace_back(text.substr(0, seed == 0 ? 1 : random() % (std::size_t{seed} * 4)));
    text.remove_prefix(pieces.back().size());
  }
  return pieces;
}

inline std::string noise(std::size_t size, unsigned seed) {
  std::mt19937 random{seed};
  std::string bytes(size, '\0');
  for (char& byte : bytes) {
    byte = static_cast<char>(random());
  }
  return bytes;
}

inline std::string packed(std::string_view text, content::Wrapping wrapping) {
  std::string bytes;
  content::Deflater{wrapping}.deflate(text, content::Deflater::Flush::end, bytes);
  return bytes;
}

/// As much as can be unpacked.
inline std::string unpacked(std::string_view bytes) {
  content::Inflater inflater;
  std::string text;
  for (auto part = inflater.inflate(bytes); part && !part->empty();
       part = inflater.inflate(bytes)) {
    text += *part;
  }
  return text;
}

inline std::string frame(std::uint8_t opcode, bool ends_message, std::string_view payload) {
  std::string bytes;
  content::write_frame(bytes, {opcode, ends_message}, payload);
  return bytes;
}

/// As a client sends it.
inline std::string masked_frame(std::uint8_t opcode, bool ends_message, std::string payload) {
  const std::string mask = "\x37\xfa\x21\x3d";
  for (std::size_t at = 0; at < payload.size(); ++at) {
    payload[at] = static_cast<char>(payload[at] ^ mask[at % 4]);
  }
  std::string bytes = frame(opcode, ends_message, payload);
  bytes[1] = static_cast<char>(bytes[1] | 0x80);
  return bytes.insert(bytes.size() - payload.size(), mask);
}

}  // namespace tipstaff::test
