#include "replay/bundle.hpp"

#include <fmt/core.h>
#include <boost/json/parse.hpp>

#include <algorithm>
#include <exception>

#include "adapters/store/encoding.hpp"
#include "kernel/base/base64.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/merkle/proof.hpp"
#include "replay/json.hpp"

namespace tipstaff::replay {
namespace {

constexpr std::uint64_t bundle_format = 1;

struct BundleHeader {
  merkle::PublicKey key;
  std::string checkpoint;
  Range range;
  /// The tree before the first record.
  merkle::Frontier before;
  /// From the tree after the last record to the checkpoint's.
  std::vector<Digest> proof;
};

std::string hash_json(const Digest& hash) {
  return render::json_string(base64(bytes_of(hash)));
}

std::string header_line(const BundleHeader& header) {
  return JsonObject{}
      .number("tipstaffBundle", bundle_format)
      .text("key", to_string(header.key))
      .text("checkpoint", header.checkpoint)
      .number("first", header.range.first)
      .number("last", header.range.last)
      .json("peaks", json_array(header.before.peaks(), hash_json))
      .json("proof", json_array(header.proof, hash_json))
      .str();
}

// The readers below throw on whatever is not as `write_bundle` wrote it.

std::string bytes_from(const boost::json::value& text) {
  return from_base64(text.as_string()).value();
}

Digest hash_from(const boost::json::value& text) {
  const std::string bytes = bytes_from(text);
  Digest hash;
  if (bytes.size() != hash.bytes.size()) throw std::length_error("a hash has 32 bytes");
  std::ranges::copy(bytes, hash.bytes.begin());
  return hash;
}

std::vector<Digest> hashes_from(const boost::json::value& list) {
  std::vector<Digest> hashes;
  for (const auto& text : list.as_array()) {
    hashes.push_back(hash_from(text));
  }
  return hashes;
}

BundleHeader header_from(const boost::json::value& line) {
  const Range range{line.at("first").to_number<std::uint64_t>(),
                    line.at("last").to_number<std::uint64_t>()};
  if (range.first == 0 || range.first > range.last) throw std::out_of_range("an empty range");

  return {
      .key = merkle::parse_public_key(line.at("key").as_string()).value(),
      .checkpoint = std::string{line.at("checkpoint").as_string()},
      .range = range,
      .before = merkle::Frontier::restore(range.first - 1, hashes_from(line.at("peaks"))).value(),
      .proof = hashes_from(line.at("proof"))};
}

class BundleCheck {
 public:
  BundleCheck(std::istream& in, BundleHeader header, const std::function<void(const Record&)>& show)
      : in_{in}, header_{std::move(header)}, tree_{header_.before}, show_{show} {}

  Verification run(const VerifyOptions& options) {
    Verification result{.key = header_.key, .part = header_.range};
    const auto head = merkle::open_checkpoint(header_.key, header_.checkpoint);
    if (const auto keyed = anchors_for(header_.key, {.key = options.key}); !keyed) {
      result.damage = keyed.error();
    } else if (!head) {
      result.damage = {.message = "the bundle's checkpoint " + head.error()};
    } else {
      result.head = *head;
      result.sealed = head->size;
      result.checkpoints = 1;
      result.damage = read_records(*head, options.progress);
    }

    result.findings = derivation_.findings();
    if (!result.damage) result.damage = result.findings.disorder;
    return result;
  }

 private:
  std::optional<store::Damage> read_records(const merkle::Head& head, const Progress& progress) {
    const auto [first, last] = header_.range;
    std::string line;
    for (std::uint64_t seq = first; seq <= last; ++seq) {
      if (!std::getline(in_, line) || in_.eof()) {
        return store::Damage{
            store::Damage::Kind::truncated, seq, last,
            fmt::format("the bundle ends without {}", store::name_records(seq, last))};
      }
      if (const auto taken = take(seq, line); !taken) {
        return store::Damage{
            .first = seq, .last = seq, .message = fmt::format("record {} {}", seq, taken.error())};
      }
      if (progress && seq % store::records_per_span == 0) progress(seq - first, last - first);
    }

    if (std::getline(in_, line))
      return store::Damage{.message = "the bundle goes on after its last record"};
    if (merkle::extends(head, tree_.head(), header_.proof)) return std::nullopt;
    return store::Damage{
        .first = first,
        .last = last,
        .message = fmt::format("the proof does not tie {} to the signed checkpoint",
                               store::name_records(first, last))};
  }

  Result<void> take(std::uint64_t seq, const std::string& line) {
    std::string bytes;
    Digest leaf;
    try {
      const boost::json::value fields = boost::json::parse(line);
      if (fields.at("seq").to_number<std::uint64_t>() != seq) return failure("is missing");
      bytes = bytes_from(fields.at("record"));
      leaf = hash_from(fields.at("hash"));
    } catch (const std::exception&) {
      return failure("is malformed");
    }
    if (merkle::leaf_hash(bytes) != leaf) return failure("was altered: it does not match its hash");
    tree_.push(leaf);

    const Result<Record> record = store::decode(bytes);
    if (header_.range.first == 1) derivation_.take(bytes, record);
    if (show_ && record) show_(*record);
    return {};
  }

  std::istream& in_;
  BundleHeader header_;
  merkle::Frontier tree_;
  Derivation derivation_;
  const std::function<void(const Record&)>& show_;
};

}  // namespace

Result<Range> write_bundle(const store::Reader& log, Range range, std::ostream& out,
                           const Progress& progress) {
  const store::Seal seal = store::newest_seal(log);
  range.last = std::min(range.last, seal.head.size);
  if (range.first > range.last) return failure("no record in that range is under a checkpoint");

  const BundleHeader header{log.key, seal.checkpoint, range,
                            merkle::Frontier::over(log.subtrees(), 0, range.first - 1),
                            merkle::consistency_proof(log.subtrees(), range.last, seal.head.size)};
  out << header_line(header) << '\n';

  merkle::Frontier tree = header.before;
  for (store::Cursor row = log.database.from(store::Table::records, range.first);
       out && row.valid() && row.row() <= range.last; row.next()) {
    const store::Entry entry = store::entry_at(row);
    const Digest leaf = merkle::leaf_hash(entry.bytes);
    tree.push(leaf);
    out << JsonObject{}
               .number("seq", entry.seq)
               .json("hash", hash_json(leaf))
               .text("record", base64(entry.bytes))
               .str()
        << '\n';
    if (progress && entry.seq % store::records_per_span == 0) {
      progress(entry.seq - range.first, range.last - range.first);
    }
  }

  if (!out.flush()) return failure("cannot write the bundle");
  if (!merkle::extends(seal.head, tree.head(), header.proof)) {
    return failure("the records do not match the log's checkpoint: see tipstaff replay verify");
  }
  return range;
}

Result<Verification> verify_bundle(std::istream& in, const VerifyOptions& options,
                                   const std::function<void(const Record&)>& show) {
  std::string line;
  std::getline(in, line);
  boost::json::error_code malformed;
  const boost::json::value first = boost::json::parse(line, malformed);

  const auto* format =
      first.is_object() ? first.get_object().if_contains("tipstaffBundle") : nullptr;
  if (format == nullptr)
    return failure("this is not a bundle from tipstaff replay export --bundle");
  if (*format != bundle_format)
    return failure("the bundle has a newer format: use a newer Tipstaff");

  BundleHeader header;
  try {
    header = header_from(first);
  } catch (const std::exception&) {
    return Verification{.damage = store::Damage{.message = "the bundle's first line is malformed"}};
  }
  return BundleCheck{in, std::move(header), show}.run(options);
}

}  // namespace tipstaff::replay
