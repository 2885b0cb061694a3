#include "adapters/store/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "adapters/os/files.hpp"
#include "adapters/store/encoding.hpp"
#include "kernel/base/limits.hpp"
#include "schemas/log.capnp.h"

namespace tipstaff::store {
namespace {

constexpr std::size_t digest_size = sizeof(Digest::bytes);
constexpr std::size_t small_file = 64 * kibibyte;

Digest digest_in(std::string_view bytes) {
  Digest digest;
  std::ranges::copy(bytes.substr(0, digest_size), digest.bytes.begin());
  return digest;
}

Fault missing_record(std::uint64_t seq) {
  return {Fault::Kind::damaged, fmt::format("record {} is missing from the log", seq)};
}

merkle::PublicKey public_key_in(const Folder& folder) {
  const auto path = folder.public_key();
  if (!std::filesystem::exists(path))
    throw Fault{Fault::Kind::damaged, path.string() + " is missing"};

  auto key = merkle::parse_public_key(must(os::read_file(path, small_file)));
  if (!key) throw Fault{Fault::Kind::damaged, fmt::format("{}: {}", path.string(), key.error())};
  return std::move(*key);
}

Digest stored_subtree(const Database& database, merkle::Subtree subtree) {
  if (subtree.level >= lowest_stored_level) {
    if (const auto hash = database.get(Table::nodes, row_of(subtree))) return digest_in(*hash);
    throw Fault{Fault::Kind::damaged, "a node of the log's tree is missing"};
  }

  const std::uint64_t first = (subtree.index << subtree.level) + 1;
  merkle::Frontier tree;
  for (Cursor cursor = database.from(Table::records, first); (tree.size() >> subtree.level) == 0;
       cursor.next()) {
    const std::uint64_t seq = first + tree.size();
    if (!cursor.valid() || cursor.row() != seq) throw missing_record(seq);
    tree.push(entry_at(cursor).leaf);
  }
  return tree.head().root;
}

}  // namespace

Entry entry_at(const Cursor& cursor) {
  const std::string_view value = cursor.value();
  return {.seq = cursor.row(),
          .leaf = digest_in(value),
          .bytes = value.substr(std::min(value.size(), digest_size))};
}

void check_format(const Folder& folder) {
  if (!std::filesystem::exists(folder.format())) {
    throw Fault{
        Fault::Kind::unavailable,
        fmt::format("there is no log in {}: it has no file named format", folder.root.string())};
  }

  const std::string text = must(os::read_file(folder.format(), small_file));
  std::uint32_t version = 0;
  std::from_chars(text.data(), text.data() + text.size(), version);
  if (version == 0) {
    throw Fault{Fault::Kind::damaged, folder.format().string() + " does not hold a version number"};
  }
  if (version > wire::FORMAT_VERSION) {
    throw Fault{
        Fault::Kind::unavailable,
        fmt::format("the log in {} has format {}, and this Tipstaff knows formats up to {}: "
                    "use a newer Tipstaff",
                    folder.root.string(), version, wire::FORMAT_VERSION)};
  }
}

Reader Reader::open(const std::filesystem::path& root) {
  const Folder folder{root};
  check_format(folder);
  merkle::PublicKey key = public_key_in(folder);

  // Before the database, so that a running daemon cannot make the checkpoint the newer of the two.
  std::optional<std::string> checkpoint;
  if (std::filesystem::exists(folder.checkpoint())) {
    checkpoint = must(os::read_file(folder.checkpoint(), small_file));
  }
  return {folder, std::move(key), std::move(checkpoint), Database::open_to_read(folder.database())};
}

std::uint64_t Reader::last_seq() const {
  const Cursor last = database.up_to(Table::records);
  return last.valid() ? last.row() : 0;
}

Record Reader::record(std::uint64_t seq) const {
  std::optional<Record> found;
  each(seq, seq, [&](Record&& record) {
    found = std::move(record);
    return false;
  });
  if (!found) throw missing_record(seq);
  return std::move(*found);
}

void Reader::each(std::uint64_t first, std::uint64_t last,
                  const std::function<bool(Record&&)>& visit) const {
  std::uint64_t seq = std::max<std::uint64_t>(first, 1);
  for (Cursor cursor = database.from(Table::records, seq); seq <= last && cursor.valid();
       cursor.next(), ++seq) {
    if (cursor.row() != seq) throw missing_record(seq);

    auto record = decode(entry_at(cursor).bytes);
    if (!record) {
      throw Fault{Fault::Kind::damaged,
                  fmt::format("record {} cannot be decoded: {}", seq, record.error())};
    }
    if (!visit(std::move(*record))) return;
  }
}

merkle::Subtrees Reader::subtrees() const {
  return [this](merkle::Subtree subtree) { return stored_subtree(database, subtree); };
}

}  // namespace tipstaff::store
