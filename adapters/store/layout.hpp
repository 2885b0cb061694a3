// Where everything is in a log's folder and in its database. See docs/log-format.md.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "kernel/merkle/tree.hpp"

namespace tipstaff::store {

struct Folder {
  std::filesystem::path root;

  [[nodiscard]] std::filesystem::path format() const { return root / "format"; }
  [[nodiscard]] std::filesystem::path public_key() const { return root / "public.key"; }
  /// The newest one. It lies outside the database so that the loss of the database's tail shows.
  [[nodiscard]] std::filesystem::path checkpoint() const { return root / "checkpoint"; }
  [[nodiscard]] std::filesystem::path database() const { return root / "db"; }
  [[nodiscard]] std::filesystem::path kept() const { return root / "kept"; }
  /// Where bundles go, unless the settings name another folder.
  [[nodiscard]] std::filesystem::path archive() const { return root / "archive"; }
  /// Names that other folder.
  [[nodiscard]] std::filesystem::path archive_path() const { return root / "archive.path"; }
};

/// The first byte of a key.
enum class Table : char {
  boundary = 'b',
  seals = 'c',
  states = 'f',
  index = 'i',
  nodes = 'n',
  records = 'r',
  snapshots = 's',
};

inline constexpr std::array all_tables{Table::boundary, Table::seals, Table::states,
                                       Table::index,    Table::nodes, Table::records,
                                       Table::snapshots};

/// Each span of this many records has its own index, and keeps its newest seal: checking a
/// signature costs as much as a hundred records, and a later root covers all that an earlier one
/// did.
constexpr std::uint64_t records_per_span = 4096;

/// Smaller subtrees are not stored, but computed from their leaves.
constexpr unsigned lowest_stored_level = 8;

/// Big-endian, so that keys sort as their numbers do.
inline void append_number(std::string& bytes, std::uint64_t number) {
  for (unsigned shift = 64; shift > 0;) {
    shift -= 8;
    bytes += static_cast<char>(number >> shift);
  }
}

/// The number that these bytes, at most eight, spell.
inline std::uint64_t number_in(std::string_view bytes) {
  std::uint64_t number = 0;
  for (const unsigned char byte : bytes) {
    number = (number << 8U) | byte;
  }
  return number;
}

inline std::uint64_t row_of(merkle::Subtree subtree) {
  return (std::uint64_t{subtree.level} << 56U) | subtree.index;
}

}  // namespace tipstaff::store
