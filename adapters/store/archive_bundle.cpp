#include "adapters/store/archive_bundle.hpp"

#include <fmt/core.h>

#include <utility>

#include "adapters/store/encoding.hpp"
#include "adapters/store/frames.hpp"
#include "adapters/store/full_state.hpp"
#include "adapters/store/packed.hpp"
#include "kernel/base/limits.hpp"
#include "kernel/merkle/proof.hpp"
#include "schemas/snapshot.codec.hpp"

namespace tipstaff::store {
namespace {

constexpr std::string_view bundle_kind = "tipstaff archive ";
constexpr std::string_view bundle_label = "tipstaff archive 1";
constexpr std::size_t longest_part = (most_words + 1) * 10;

Fault flaw(const std::string& message) {
  return {Fault::Kind::damaged, message};
}

snapshot::Voucher voucher_for(const Reader& log, std::uint64_t seq, const merkle::Head& tree) {
  if (seq > tree.size) {
    throw Fault{Fault::Kind::unavailable, fmt::format("record {} is not sealed yet", seq)};
  }
  const Cursor row = log.database.from(Table::records, seq);
  if (!row.valid() || row.row() != seq) throw flaw(fmt::format("record {} is missing", seq));
  return {std::string{entry_at(row).bytes},
          merkle::inclusion_proof(log.subtrees(), seq - 1, tree.size)};
}

/// The cut, and the number of its record.
std::pair<registry::Cut, std::uint64_t> vouched(const BundleHead& head,
                                                const snapshot::Voucher& voucher) {
  const auto record = decode(voucher.record);
  const auto cut = record ? cut_in(head.key, *record) : std::nullopt;
  if (!cut || !merkle::includes(head.tree, record->seq - 1, merkle::leaf_hash(voucher.record),
                                voucher.proof)) {
    throw flaw("it has a full-state record that is not under its checkpoint");
  }
  return {*cut, record->seq};
}

BundleHead head_from(FrameReader& frames, const std::filesystem::path& file) {
  const std::string_view label = frames.next(kibibyte).value_or("");
  if (!label.starts_with(bundle_kind)) throw flaw("it does not begin as a bundle does");
  if (label != bundle_label) {
    throw Fault{Fault::Kind::unavailable,
                file.string() + " has a newer format: use a newer Tipstaff"};
  }

  const auto stated = unpack_value<wire::snapshot::Bundle>(
      frames.next(mebibyte).value_or(""), [](auto root) { return wire::read(root); });
  if (!stated) throw flaw("its head is malformed");

  BundleHead head{.key = must(merkle::parse_public_key(stated->key), Fault::Kind::damaged),
                  .proof = stated->proof};
  const auto tree = merkle::open_checkpoint(head.key, stated->checkpoint);
  if (!tree) throw flaw("its checkpoint " + tree.error());
  head.tree = *tree;

  head.cut = vouched(head, stated->closing).first;
  if (stated->opening)
    std::tie(head.opening, head.opening_record) = vouched(head, *stated->opening);
  if (head.cut.first != (head.opening ? head.opening->last : 0) + 1) {
    throw flaw("its opening state is not the one before its first record");
  }
  return head;
}

class BundleAuditor {
 public:
  BundleAuditor(const std::filesystem::path& file, const BundleVisitor& visitor)
      : file_{file}, frames_{file}, visitor_{visitor} {}

  std::optional<Damage> run() {
    std::optional<Damage> damage;
    try {
      damage = scan();
    } catch (const Fault& fault) {
      if (!fault.damaged()) throw;
      damage = {.first = head_.cut.first, .last = head_.cut.last, .message = fault.what()};
    }
    if (damage) damage->message = fmt::format("the bundle {}: {}", file_.string(), damage->message);
    return damage;
  }

 private:
  std::optional<Damage> scan() {
    head_ = head_from(frames_, file_);
    const auto opening = frames_.next(longest_part);
    if (!opening) return cut_short();
    if (head_.opening) tally_ = tally_after(*head_.opening, *opening);
    if (visitor_.opened) visitor_.opened(head_, head_.opening ? *opening : "");

    while (tally_.size() < head_.cut.last) {
      const auto bytes = frames_.next(longest_part);
      if (!bytes) return cut_short();
      const Entry entry{tally_.size() + 1, merkle::leaf_hash(*bytes), *bytes};
      tally_.add(entry.leaf);
      if (visitor_.record) visitor_.record(entry, tally_);
    }

    const std::optional<std::string> closing{frames_.next(longest_part)};
    if (!closing) return cut_short();
    if (const Tally due = tally_after(head_.cut, *closing); due != tally_) return rewritten(due);
    if (!merkle::extends(head_.tree, tally_.tree.head(), head_.proof)) {
      throw flaw("its proof does not tie its records to the signed checkpoint");
    }
    if (!frames_.ends_cleanly()) throw flaw("it does not end after its closing state");

    if (visitor_.closed) visitor_.closed(*closing, tally_);
    return std::nullopt;
  }

  [[nodiscard]] Damage cut_short() const {
    const std::uint64_t first = std::max(tally_.size() + 1, head_.cut.first);
    const std::uint64_t last = head_.cut.last;
    return {Damage::Kind::truncated, std::min(first, last), last,
            "it ends without " + (first <= last ? name_records(first, last) : name_state(last))};
  }

  [[nodiscard]] Damage rewritten(const Tally& due) const {
    const registry::Cut& cut = head_.cut;
    if (const auto seq = merkle::locate(due.locator, tally_.locator, cut.first, cut.last)) {
      return {.first = *seq, .last = *seq, .message = fmt::format("record {} was altered", *seq)};
    }
    return {.first = cut.first,
            .last = cut.last,
            .message = "it was rewritten within " + name_records(cut.first, cut.last)};
  }

  const std::filesystem::path& file_;
  FrameReader frames_;
  const BundleVisitor& visitor_;
  BundleHead head_;
  Tally tally_;
};

}  // namespace

void write_archive_bundle(const Reader& log, std::uint64_t closing,
                          const std::filesystem::path& file, const std::function<void()>& pace) {
  const Seal seal = newest_seal(log);
  const registry::Cut cut = cut_in(log.key, log.record(closing)).value();
  const Boundary before = log.boundary();

  snapshot::Bundle head{.key = to_string(log.key),
                        .checkpoint = seal.checkpoint,
                        .closing = voucher_for(log, closing, seal.head)};
  head.proof = merkle::consistency_proof(log.subtrees(), cut.last, seal.head.size);
  if (before.last > 0) head.opening = voucher_for(log, before.record, seal.head);
  std::string packed;
  pack<wire::snapshot::Bundle>(packed, [&](auto root) { wire::write(root, head); });

  FrameWriter frames{file};
  frames.add(bundle_label);
  frames.add(packed);
  frames.add(before.last > 0 ? stored_state(log, before.last) : "");
  for (Cursor row = log.database.from(Table::records, cut.first);
       row.valid() && row.row() <= cut.last; row.next()) {
    pace();
    frames.add(entry_at(row).bytes);
  }
  frames.add(stored_state(log, cut.last));
  frames.finish();
}

BundleHead read_bundle_head(const std::filesystem::path& file) {
  try {
    FrameReader frames{file};
    return head_from(frames, file);
  } catch (const Fault& fault) {
    if (!fault.damaged()) throw;
    throw flaw(fmt::format("the bundle {}: {}", file.string(), fault.what()));
  }
}

std::optional<Damage> audit_bundle(const std::filesystem::path& file,
                                   const BundleVisitor& visitor) {
  return BundleAuditor{file, visitor}.run();
}

}  // namespace tipstaff::store
