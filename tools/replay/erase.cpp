#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "adapters/store/archive.hpp"
#include "adapters/store/kept.hpp"
#include "adapters/store/needed_content.hpp"
#include "adapters/store/snapshot.hpp"
#include "adapters/store/unarchive.hpp"
#include "kernel/action/action.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/text/printable.hpp"
#include "replay/json.hpp"
#include "replay/why.hpp"
#include "tools/replay/console.hpp"

namespace tipstaff::replay {
namespace {

/// The log's own comes first, since content moves from there to the others.
std::vector<store::Folder> folders_of(const store::Reader& log) {
  if (store::is_unarchived_copy(log.folder)) return {log.folder};

  std::vector<store::Folder> folders = store::archived_content(log);
  folders.insert(folders.begin(), log.folder);
  return folders;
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
  const std::set<Digest> in_use =
      store::content_in_use(store::history_at(log, log.last_seq()).world);
  std::vector<Digest> digests;
  if (given.all) {
    for (const store::Folder& folder : folders_of(log)) {
      std::ranges::copy(store::list_kept(folder), std::back_inserter(digests));
    }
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

  const std::set<Digest> digests{wanted->begin(), wanted->end()};
  std::set<Digest> erased;
  for (const store::Folder& folder : folders_of(log)) {
    erased.merge(store::erase_kept(folder, digests));
  }
  if (const auto archive = store::archive_of(log.folder); archive != log.folder.archive() &&
                                                          !exists(archive) &&
                                                          !store::is_unarchived_copy(log.folder)) {
    return failure(fmt::format("erased {} from the log, but the archive {} is not there",
                               erased.size(), archive.string()));
  }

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
