#include <fmt/core.h>

#include <fstream>

#include "adapters/os/files.hpp"
#include "adapters/store/frames.hpp"
#include "kernel/base/limits.hpp"
#include "kernel/render/record.hpp"
#include "replay/bundle.hpp"
#include "tools/replay/console.hpp"

namespace tipstaff::replay {
namespace {

Result<VerifyOptions> read_trust(const Invocation& given) {
  VerifyOptions options{
      .progress = progress_meter(given), .live_only = given.live, .archive = given.archive};
  if (!given.key.empty()) {
    const auto text = os::read_file(given.key, mebibyte);
    if (!text) return failure(text.error());
    const auto key = merkle::parse_public_key(*text);
    if (!key) return failure(fmt::format("{}: {}", given.key.string(), key.error()));
    options.key = *key;
  }
  if (!given.checkpoint.empty()) {
    const auto note = os::read_file(given.checkpoint, mebibyte);
    if (!note) return failure(note.error());
    if (note->find("\n\n") == std::string::npos) {
      return failure(given.checkpoint.string() + " is not a checkpoint");
    }
    options.checkpoint = *note;
  }
  return options;
}

Result<Verification> verify_as_asked(const Invocation& given,
                                     const std::function<void(const Record&)>& show = {}) {
  const auto options = read_trust(given);
  if (!options) return failure(options.error());
  if (given.bundle.empty()) {
    return log_folder(given).and_then([&](const auto& folder) { return verify(folder, *options); });
  }

  if (store::holds_frames(given.bundle)) return verify_archived(given.bundle, *options, show);

  std::ifstream bundle{given.bundle};
  if (!bundle) return os::system_failure("cannot open " + given.bundle.string());
  return verify_bundle(bundle, *options, show).map_error([&](const std::string& cause) {
    return fmt::format("{}: {}", given.bundle.string(), cause);
  });
}

}  // namespace

Result<int> run_verify(const Invocation& given) {
  const Result<Verification> result = verify_as_asked(given);
  if (!result) return failure(result.error());

  fmt::print("{}", given.json ? to_json(*result) + "\n" : to_text(*result));
  if (result->part && !result->damage && given.key.empty() && !given.json) {
    fmt::print(
        "  that key is the bundle's own claim: hold it to the log's public.key with --key\n");
  }
  return static_cast<int>(result->integrity());
}

Result<int> run_unbundle(const Invocation& given) {
  const auto print = [&](const Record& record) {
    fmt::print("{}\n", given.json ? render::json(record) : render::line(record));
  };

  // The proof comes out only at the end, so nothing is printed in the first pass.
  Result<Verification> result = verify_as_asked(given);
  if (result && !result->damage) result = verify_as_asked(given, print);
  if (!result) return failure(result.error());

  if (result->integrity() != Integrity::intact) fmt::print(stderr, "{}", to_text(*result));
  return static_cast<int>(result->integrity());
}

}  // namespace tipstaff::replay
