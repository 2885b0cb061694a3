// export, backup and unarchive.
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "adapters/store/backup.hpp"
#include "adapters/store/unarchive.hpp"
#include "kernel/render/record.hpp"
#include "replay/bundle.hpp"
#include "tools/replay/console.hpp"

namespace tipstaff::replay {
namespace {

Result<void> export_lines(const store::Reader& log, Range range, const Invocation& given) {
  return write_output(log, given.output, [&](std::ostream& out) {
    const Progress progress =
        given.output.empty() ? progress_beside_output(given) : progress_meter(given);
    each_in(log, range, progress,
            [&](const Record& record) { out << render::json(record) << '\n'; });
    return Result<void>{};
  });
}

Result<void> export_bundle(const store::Reader& log, Range range, const Invocation& given) {
  return write_output(log, given.bundle, [&](std::ostream& out) {
    const Result<Range> written = write_bundle(log, range, out, progress_meter(given));
    return written.map([&](Range bundled) {
      fmt::print(stderr, "Bundled {}.\n", store::name_records(bundled.first, bundled.last));
      if (bundled.last == range.last) return;
      fmt::print(stderr, "Not under a checkpoint yet, and left out: {}.\n",
                 store::name_records(bundled.last + 1, range.last));
    });
  });
}

}  // namespace

Result<int> run_export(const Invocation& given) {
  const store::Reader log = open_log(given);
  return range_in(log, given)
      .and_then([&](Range range) {
        return given.bundle.empty() ? export_lines(log, range, given)
                                    : export_bundle(log, range, given);
      })
      .map([] { return 0; });
}

Result<int> run_backup(const Invocation& given) {
  {
    const store::Reader log = open_log(given);
    if (const auto outside = keep_out_of(log, given.output); !outside)
      return failure(outside.error());

    const Progress progress = progress_meter(given);
    store::back_up(log, given.output, [&, last = log.last_seq()](std::uint64_t seq) {
      if (progress) progress(seq, last);
    });
  }

  if (!given.json)
    fmt::print("Copied the log, without its private keys, to {}\n", given.output.string());
  return run_verify({.log = given.output, .json = given.json, .progress = given.progress});
}

Result<int> run_unarchive(const Invocation& given) {
  const auto since = moment_in("--since", given.since);
  if (!since) return failure(since.error());
  const store::Reader log = open_log(given);
  if (const auto outside = keep_out_of(log, given.output); !outside)
    return failure(outside.error());

  const store::BundleChain chain = store::bundles_of(log, given.archive);
  std::span<const store::Shelved> wanted{chain.bundles};
  const auto is_too_old = [&](const store::Shelved& bundle) {
    const auto* seq = std::get_if<std::uint64_t>(&**since);
    return seq != nullptr ? bundle.head.cut.last < *seq
                          : store::time_of_last(bundle) < std::get<Instant>(**since);
  };
  if (*since) wanted = {std::ranges::partition_point(wanted, is_too_old), wanted.end()};

  {
    const Progress progress = progress_meter(given);
    store::unarchive(log, wanted, given.output, [&, last = log.last_seq()](std::uint64_t seq) {
      if (progress) progress(seq, last);
    });
  }
  if (!given.json) {
    fmt::print("Copied the log from record {} on to {}. Review it with --log\n",
               wanted.empty() ? log.archived() + 1 : wanted.front().head.cut.first,
               given.output.string());
  }

  // Where it has run out of bundles, the verification says why.
  return run_verify({.log = given.output,
                     .json = given.json,
                     .progress = given.progress,
                     .live = wanted.size() < chain.bundles.size()});
}

}  // namespace tipstaff::replay
