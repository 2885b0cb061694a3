#include <fmt/core.h>

#include <algorithm>

#include "kernel/base/base64.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/render/record.hpp"
#include "kernel/text/printable.hpp"
#include "replay/json.hpp"
#include "replay/verify.hpp"

namespace tipstaff::replay {
namespace {

Record as_derived(const Difference& difference) {
  Record record = difference.recorded;
  record.result = *difference.derived;
  return record;
}

std::string differing_parts(const Transition& recorded, const Transition& derived) {
  std::string parts;
  const auto add = [&](bool differs, std::string_view part) {
    if (differs) parts += fmt::format("{}{}", parts.empty() ? "" : ", ", part);
  };
  add(recorded.reply != derived.reply, "reply");
  add(recorded.events != derived.events, "events");
  add(recorded.messages != derived.messages, "messages");
  add(recorded.notices != derived.notices, "notices");
  return parts;
}

std::string difference_text(const Difference& difference) {
  const Record& record = difference.recorded;
  if (!difference.derived) {
    return fmt::format("  record {} (rules {}) is not a step that the kernel can take: {}\n",
                       record.seq, record.rules, text::printable(difference.derived.error()));
  }
  return fmt::format(
      "  record {} (rules {}) differs in its {}\n    recorded: {}\n    derived:  {}\n", record.seq,
      record.rules, differing_parts(record.result, *difference.derived), render::headline(record),
      render::headline(as_derived(difference)));
}

std::string differences_text(const Differences& differences) {
  std::string lines;
  for (const Difference& difference : differences.first) {
    lines += difference_text(difference);
  }
  if (differences.count > differences.first.size()) {
    lines += fmt::format("  and {} more\n", differences.count - differences.first.size());
  }
  return lines;
}

std::string differences_json(const Differences& differences) {
  const auto one = [](const Difference& difference) {
    return JsonObject{}
        .number("seq", difference.recorded.seq)
        .json("recorded", render::json(difference.recorded))
        .json("derived", difference.derived ? render::json(as_derived(difference)) : "null")
        .str();
  };
  return JsonObject{}
      .number("count", differences.count)
      .json("first", json_array(differences.first, one))
      .str();
}

std::uint64_t records_in(const Verification& verification) {
  if (const auto& part = verification.part) return part->last - part->first + 1;
  return verification.head.size - std::min(verification.archive.unread, verification.head.size);
}

std::string archive_text(const ArchiveSummary& archive) {
  std::string lines;
  const std::string folder = text::printable(archive.folder, 4096);
  if (archive.unread > 0) {
    lines += fmt::format(
        "  not verified: {}, {}\n", store::name_records(1, archive.unread),
        archive.asked_for ? "deleted for retention.archive_max_size" : "archived in " + folder);
  }
  if (archive.bundles > 0) {
    lines += fmt::format("  read from {} bundle{} in {}: {}\n", archive.bundles,
                         archive.bundles == 1 ? "" : "s", folder,
                         store::name_records(archive.unread + 1, archive.archived));
  }
  return lines;
}

std::string conclusion(const Verification& verification) {
  if (verification.damage) return text::printable(verification.damage->message, 4096);

  const Findings& found = verification.findings;
  if (found.divergences.count > 0) {
    return fmt::format("record {} has a result that the rules do not give ({} in all)",
                       found.divergences.first.front().recorded.seq, found.divergences.count);
  }
  if (const auto& part = verification.part) {
    return fmt::format("{} of a log of {}, {} derived again",
                       store::name_records(part->first, part->last), verification.head.size,
                       found.derived);
  }
  return fmt::format("{} record{} verified, {} of them derived again", records_in(verification),
                     records_in(verification) == 1 ? "" : "s", found.derived);
}

std::string limits_text(const Verification& verification) {
  const Findings& found = verification.findings;
  std::string lines = archive_text(verification.archive);
  if (verification.sealed < verification.head.size) {
    lines += fmt::format("  not under a signature yet: {}\n",
                         store::name_records(verification.sealed + 1, verification.head.size));
  }
  if (found.unreadable_from) {
    lines += fmt::format(
        "  record {} is from a newer Tipstaff: from there on only integrity was checked\n",
        *found.unreadable_from);
  }
  if (found.under_other_rules > 0) {
    lines += fmt::format(
        "  {} made under other rules and checked for integrity; today's rules differ on {}\n",
        found.under_other_rules, found.differences.count);
  }
  if (found.other_states > 0) {
    lines +=
        fmt::format("  full states that other rules made differently: {}\n", found.other_states);
  }
  return lines + differences_text(found.differences);
}

}  // namespace

std::string to_text(const Verification& verification) {
  std::string lines =
      fmt::format("{}: {}\n", name_of(verification.integrity()), conclusion(verification));
  if (verification.damage) return lines;

  lines += differences_text(verification.findings.divergences);
  if (verification.key) lines += fmt::format("  signed by {}\n", to_string(*verification.key));
  return lines + limits_text(verification);
}

std::string to_json(const Verification& verification) {
  const Findings& found = verification.findings;
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  if (verification.damage) {
    first = verification.damage->first;
    last = verification.damage->last;
  } else if (found.divergences.count > 0) {
    first = last = found.divergences.first.front().recorded.seq;
  }
  const auto seq_or_null = [](std::uint64_t seq) {
    return seq == 0 ? "null" : std::to_string(seq);
  };

  return JsonObject{}
      .flag("ok", verification.integrity() == Integrity::intact)
      .text("status", name_of(verification.integrity()))
      .text("message", conclusion(verification))
      .json("seq", seq_or_null(first))
      .json("lastSeq", seq_or_null(last))
      .number("records", records_in(verification))
      .number("archived", verification.archive.archived)
      .number("bundles", verification.archive.bundles)
      .number("unread", verification.archive.unread)
      .number("sealed", verification.sealed)
      .number("checkpoints", verification.checkpoints)
      .text("root", base64(bytes_of(verification.head.root)))
      .json("key", verification.key ? render::json_string(to_string(*verification.key)) : "null")
      .number("derived", found.derived)
      .number("underOtherRules", found.under_other_rules)
      .json("unreadableFrom", seq_or_null(found.unreadable_from.value_or(0)))
      .json("divergences", differences_json(found.divergences))
      .json("differences", differences_json(found.differences))
      .str();
}

}  // namespace tipstaff::replay
