#include "adapters/store/audit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "kernel/base/sha256.hpp"

namespace tipstaff::store {
namespace {

Damage tampering(std::uint64_t first, std::uint64_t last, std::string message) {
  return {.first = first, .last = last, .message = std::move(message)};
}

std::string missing(std::uint64_t first, std::uint64_t last) {
  return name_records(first, last) + (first == last ? " is missing" : " are missing");
}

class Auditor {
 public:
  Auditor(const Reader& log, Tally start, std::vector<Anchor> outside)
      : log_{log}, anchors_{std::move(outside)} {
    result_.sealed = start.size();
    result_.tally = std::move(start);
  }

  Audit run(const std::function<void(const Entry&, const Tally&)>& visit) && {
    try {
      gather_anchors();
      result_.damage = scan(visit);
    } catch (const Fault& fault) {
      if (!fault.damaged()) throw;
      const std::uint64_t seq = size() + 1;
      result_.damage = tampering(seq, seq, fmt::format("at record {}: {}", seq, fault.what()));
    }
    if (!result_.damage) result_.damage = std::move(lesser_);
    return std::move(result_);
  }

 private:
  [[nodiscard]] std::uint64_t size() const { return result_.tally.size(); }

  /// Damage that names no record is reported only when nothing names one.
  void note(Damage damage) {
    if (!lesser_) lesser_ = std::move(damage);
  }

  void gather_anchors() {
    const std::size_t outside = anchors_.size();
    gather_seals();
    gather_checkpoint_file();
    if (anchors_.size() == outside) note(tampering(0, 0, "the log has no signed checkpoint"));

    // The next one due is at the back. Of two at one size, that with a locator says more.
    std::erase_if(anchors_, [&](const Anchor& anchor) { return anchor.head.size < size(); });
    std::ranges::sort(anchors_, std::greater{}, [](const Anchor& anchor) {
      return std::pair{anchor.head.size, !anchor.locator};
    });
  }

  void gather_seals() {
    for (Cursor row = log_.database.from(Table::seals, size() / records_per_span); row.valid();
         row.next()) {
      if (const auto seal = open_seal(log_.key, row.value())) {
        anchors_.push_back({seal->head, seal->locator, "a signed checkpoint"});
      } else {
        const std::uint64_t from = std::max<std::uint64_t>(row.row() * records_per_span, 1);
        note(tampering(0, 0,
                       fmt::format("the checkpoint stored for the records from {} on {}", from,
                                   seal.error())));
      }
    }
  }

  void gather_checkpoint_file() {
    // The file is never synced, so a power cut can leave it empty. It cannot remove it.
    if (!log_.checkpoint) return note(tampering(0, 0, "the checkpoint file is missing"));
    if (log_.checkpoint->empty()) return;

    if (const auto head = merkle::open_checkpoint(log_.key, *log_.checkpoint)) {
      anchors_.push_back({.head = *head, .source = "the checkpoint file"});
    } else {
      note(tampering(0, 0, "the checkpoint file " + head.error()));
    }
  }

  std::optional<Damage> scan(const std::function<void(const Entry&, const Tally&)>& visit) {
    const merkle::Frontier::Completed check_node = [this](auto subtree, const Digest& hash) {
      if (subtree.level >= lowest_stored_level) compare_node(subtree, hash);
    };

    if (auto damage = meet_anchors()) return damage;
    for (Cursor row = log_.database.from(Table::records, size() + 1); row.valid(); row.next()) {
      const Entry entry = entry_at(row);
      if (auto damage = check(entry)) return damage;

      result_.tally.add(entry.leaf, check_node);
      visit(entry, result_.tally);
      if (auto damage = meet_anchors()) return damage;
    }
    if (!anchors_.empty()) return cut_short();
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Damage> check(const Entry& entry) const {
    const std::uint64_t seq = size() + 1;
    if (entry.seq != seq) return tampering(seq, entry.seq - 1, missing(seq, entry.seq - 1));
    if (merkle::leaf_hash(entry.bytes) != entry.leaf) {
      return tampering(seq, seq,
                       fmt::format("record {} was altered: it does not match its hash", seq));
    }
    return std::nullopt;
  }

  void compare_node(merkle::Subtree subtree, const Digest& hash) {
    if (log_.database.get(Table::nodes, row_of(subtree)) == bytes_of(hash)) return;

    const std::uint64_t first = (subtree.index << subtree.level) + 1;
    const std::uint64_t last = (subtree.index + 1) << subtree.level;
    note(tampering(first, last,
                   fmt::format("the stored hash over {} is wrong", name_records(first, last))));
  }

  std::optional<Damage> meet_anchors() {
    for (; !anchors_.empty() && anchors_.back().head.size == size(); anchors_.pop_back()) {
      if (anchors_.back().head != result_.tally.tree.head()) return rewritten(anchors_.back());
      if (result_.checkpoints == 0 || result_.sealed != size()) ++result_.checkpoints;
      result_.sealed = size();
    }
    return std::nullopt;
  }

  [[nodiscard]] Damage rewritten(const Anchor& anchor) const {
    // A checkpoint without a locator may come from before the key was used to sign a forgery, so
    // the log's own checkpoints vouch for nothing against it.
    const std::uint64_t first = anchor.locator ? result_.sealed + 1 : 1;
    if (anchor.locator) {
      if (const auto seq = merkle::locate(*anchor.locator, result_.tally.locator, first, size())) {
        return tampering(
            *seq, *seq,
            fmt::format("record {} was altered: it is not the one under {}", *seq, anchor.source));
      }
    }
    return tampering(first, size(),
                     fmt::format("the log was rewritten within {}: it does not match {}",
                                 name_records(first, size()), anchor.source));
  }

  [[nodiscard]] Damage cut_short() const {
    const Anchor& furthest = anchors_.front();
    Damage damage{.kind = Damage::Kind::truncated, .first = size() + 1, .last = furthest.head.size};

    if (Database::has_garbled_tail(log_.folder.database())) {
      damage.kind = Damage::Kind::tampered;
      damage.message = fmt::format("{} cannot be read: the database's write-ahead log is garbled",
                                   name_records(damage.first, damage.last));
    } else {
      damage.message =
          fmt::format("{}: the log ends at {}, and {} covers {}",
                      missing(damage.first, damage.last), size(), furthest.source, damage.last);
    }
    return damage;
  }

  const Reader& log_;
  std::vector<Anchor> anchors_;
  Audit result_;
  std::optional<Damage> lesser_;
};

}  // namespace

Audit audit(const Reader& log, Tally start, std::vector<Anchor> outside,
            const std::function<void(const Entry&, const Tally&)>& visit) {
  return Auditor{log, std::move(start), std::move(outside)}.run(visit);
}

std::string name_records(std::uint64_t first, std::uint64_t last) {
  return first == last ? fmt::format("record {}", first)
                       : fmt::format("records {} to {}", first, last);
}

}  // namespace tipstaff::store
