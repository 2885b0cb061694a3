// export and backup.
#include <fmt/core.h>

#include "adapters/store/backup.hpp"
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

}  // namespace tipstaff::replay
