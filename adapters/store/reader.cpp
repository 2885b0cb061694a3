#include "adapters/store/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "adapters/os/files.hpp"
#include "adapters/store/audit.hpp"
#include "adapters/store/encoding.hpp"
#include "kernel/base/limits.hpp"
#include "kernel/base/sha256.hpp"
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

Fault absence_of(const Reader& log, std::uint64_t seq) {
  return seq > 0 && seq <= log.archived() ? archived_fault(log) : missing_record(seq);
}

merkle::PublicKey public_key_in(const Folder& folder) {
  const auto path = folder.public_key();
  if (!std::filesystem::exists(path))
    throw Fault{Fault::Kind::damaged, path.string() + " is missing"};

  auto key = merkle::parse_public_key(must(os::read_file(path, small_file)));
  if (!key) throw Fault{Fault::Kind::damaged, fmt::format("{}: {}", path.string(), key.error())};
  return std::move(*key);
}

Digest stored_subtree(const Database& database, merkle::Subtree subtree, std::uint64_t archived) {
  const std::uint64_t first = (subtree.index << subtree.level) + 1;
  const std::uint64_t last = (subtree.index + 1) << subtree.level;
  if (subtree.level >= lowest_stored_level || last <= archived) {
    if (const auto hash = database.get(Table::nodes, row_of(subtree))) return digest_in(*hash);
    throw Fault{Fault::Kind::damaged, "a node of the log's tree is missing"};
  }

  if (first <= archived) {
    const auto half = [&](std::uint64_t side) {
      return stored_subtree(database, {subtree.level - 1, 2 * subtree.index + side}, archived);
    };
    return merkle::node_hash(half(0), half(1));
  }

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

std::filesystem::path archive_of(const Folder& folder) {
  if (!std::filesystem::exists(folder.archive_path())) return folder.archive();
  std::string path = must(os::read_file(folder.archive_path(), small_file));
  if (path.ends_with('\n')) path.pop_back();
  return path;
}

void put_boundary(Batch& batch, Boundary boundary, const merkle::Frontier& tree) {
  std::string value;
  append_number(value, boundary.last);
  append_number(value, boundary.record);
  batch.put(Table::boundary, 0, value);

  auto peak = tree.peaks().rbegin();
  for (unsigned level = 0; peak != tree.peaks().rend(); ++level) {
    const std::uint64_t count = tree.size() >> level;
    if (count % 2 == 1) batch.put(Table::nodes, row_of({level, count - 1}), bytes_of(*peak++));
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

Boundary Reader::boundary() const {
  std::string value = database.get(Table::boundary, 0).value_or("");
  value.resize(2 * sizeof(std::uint64_t));
  return {number_in(value.substr(0, 8)), number_in(value.substr(8))};
}

std::string Reader::where_archived() const {
  const std::uint64_t last = archived();
  return fmt::format("{} {} archived in {}", name_records(1, last), last == 1 ? "is" : "are",
                     archive_of(folder).string());
}

// Recorded time never goes backwards.
std::uint64_t Reader::last_at(Instant time) const {
  std::uint64_t low = archived();
  std::uint64_t high = last_seq();
  while (low < high) {
    const std::uint64_t middle = high - (high - low) / 2;
    if (record(middle).time <= time) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

Record Reader::record(std::uint64_t seq) const {
  std::optional<Record> found;
  each(seq, seq, [&](Record&& record) {
    found = std::move(record);
    return false;
  });
  if (!found) throw absence_of(*this, seq);
  return std::move(*found);
}

void Reader::each(std::uint64_t first, std::uint64_t last,
                  const std::function<bool(Record&&)>& visit) const {
  std::uint64_t seq = std::max<std::uint64_t>(first, 1);
  for (Cursor cursor = database.from(Table::records, seq); seq <= last && cursor.valid();
       cursor.next(), ++seq) {
    if (cursor.row() != seq) throw absence_of(*this, seq);

    auto record = decode(entry_at(cursor).bytes);
    if (!record) {
      throw Fault{Fault::Kind::damaged,
                  fmt::format("record {} cannot be decoded: {}", seq, record.error())};
    }
    if (!visit(std::move(*record))) return;
  }
}

merkle::Subtrees Reader::subtrees() const {
  return [this, gone = archived()](merkle::Subtree subtree) {
    return stored_subtree(database, subtree, gone);
  };
}

Seal newest_seal(const Reader& log) {
  const Cursor newest = log.database.up_to(Table::seals);
  auto seal = open_seal(log.key, newest.valid() ? newest.value() : "");
  if (!seal) throw Fault{Fault::Kind::damaged, "the log's newest checkpoint " + seal.error()};
  return std::move(*seal);
}

Fault archived_fault(const Reader& log) {
  return {Fault::Kind::unavailable,
          log.where_archived() +
              ": to review them, run `tipstaff replay unarchive DIR` and pass `--log DIR`"};
}

}  // namespace tipstaff::store
