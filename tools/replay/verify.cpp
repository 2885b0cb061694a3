#include <fmt/core.h>

#include "adapters/os/files.hpp"
#include "kernel/base/limits.hpp"
#include "tools/replay/console.hpp"

namespace tipstaff::replay {
namespace {

Result<VerifyOptions> read_trust(const TrustFiles& trust) {
  VerifyOptions options;
  if (!trust.key.empty()) {
    const auto text = os::read_file(trust.key, mebibyte);
    if (!text) return failure(text.error());
    const auto key = merkle::parse_public_key(*text);
    if (!key) return failure(fmt::format("{}: {}", trust.key.string(), key.error()));
    options.key = *key;
  }
  if (!trust.checkpoint.empty()) {
    const auto note = os::read_file(trust.checkpoint, mebibyte);
    if (!note) return failure(note.error());
    if (note->find("\n\n") == std::string::npos) {
      return failure(trust.checkpoint.string() + " is not a checkpoint");
    }
    options.checkpoint = *note;
  }
  return options;
}

Result<Verification> verify_as_asked(const Invocation& invocation, const TrustFiles& trust) {
  auto options = read_trust(trust);
  if (!options) return failure(options.error());
  options->progress = progress_meter(invocation);

  return log_folder(invocation).and_then([&](const auto& folder) {
    return verify(folder, *options);
  });
}

}  // namespace

Result<int> run_verify(const Invocation& invocation, const TrustFiles& trust) {
  const Result<Verification> result = verify_as_asked(invocation, trust);
  if (!result) return failure(result.error());

  fmt::print("{}", invocation.json ? to_json(*result) + "\n" : to_text(*result));
  return static_cast<int>(result->integrity());
}

}  // namespace tipstaff::replay
