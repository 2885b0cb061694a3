#include <fmt/core.h>

#include <set>

#include "adapters/store/kept.hpp"
#include "adapters/store/snapshot.hpp"
#include "kernel/action/action.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/text/printable.hpp"
#include "replay/json.hpp"
#include "replay/why.hpp"
#include "tools/replay/console.hpp"

namespace tipstaff::replay {
namespace {

/// What a person must be able to see before answering, and what a parked task needs to run again.
std::set<Digest> content_in_use(const World& world) {
  std::set<Digest> digests;
  const auto keep_relaunch = [&](const gate::Session& session) {
    if (session.relaunch) digests.insert(session.relaunch->description);
  };

  for (const auto& [stream, gate] : world.gates) {
    for (const auto& [id, open] : gate.questions) {
      if (const auto digest = content_of(open.question.action)) digests.insert(*digest);
      if (open.origin) keep_relaunch(*open.origin);
    }
    for (const auto& [id, resume] : gate.resumes) {
      keep_relaunch(resume.origin);
    }
    for (const auto& [id, session] : gate.sessions) {
      keep_relaunch(session);
    }
  }
  return digests;
}

Result<Digest> content_named(const store::Reader& log, const std::string& id) {
  if (const auto digest = store::digest_from_hex(id)) return *digest;

  const Result<Chain> chain = why(log, id);
  if (!chain) return failure(chain.error());
  const auto digest = chain->ruling.action ? content_of(*chain->ruling.action) : std::nullopt;
  if (!digest) return failure(fmt::format("nothing was kept for {}", text::printable(id)));
  return *digest;
}

Result<std::vector<Digest>> content_to_erase(const store::Reader& log, const Invocation& given) {
  const std::set<Digest> in_use = content_in_use(store::history_at(log, log.last_seq()).world);
  std::vector<Digest> digests;
  if (given.all) {
    digests = store::list_kept(log.folder);
    std::erase_if(digests, [&](const Digest& digest) { return in_use.contains(digest); });
  }

  for (const std::string& id : given.ids) {
    const Result<Digest> digest = content_named(log, id);
    if (!digest) return failure(digest.error());
    if (in_use.contains(*digest)) {
      return failure(fmt::format("an open question or task still needs {}: deny it first",
                                 text::printable(id)));
    }
    digests.push_back(*digest);
  }
  return digests;
}

}  // namespace

Result<int> run_erase(const Invocation& given) {
  if (given.ids.empty() && !given.all)
    return failure("say what to erase: an id, a digest, or --all");
  const store::Reader log = open_log(given);
  const auto wanted = content_to_erase(log, given);
  if (!wanted) return failure(wanted.error());

  const std::set<Digest> erased = store::erase_kept(log.folder, {wanted->begin(), wanted->end()});
  if (given.json) {
    const auto quoted = [](const Digest& digest) { return render::json_string(hex(digest)); };
    fmt::print("{}\n", JsonObject{}.json("erased", json_array(erased, quoted)).str());
  } else {
    fmt::print("Erased {} of the kept bodies and arguments. Their records are unchanged.\n",
               erased.size());
  }
  return 0;
}

}  // namespace tipstaff::replay
