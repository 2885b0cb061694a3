#include "adapters/store/archive.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "adapters/store/full_state.hpp"
#include "kernel/base/sha256.hpp"

namespace tipstaff::store {
namespace {

constexpr std::string_view content_ending = ".content";

std::string prefix_for(const merkle::PublicKey& key) {
  return hex(sha256(key.bytes)).substr(0, 16) + "-";
}

std::optional<std::filesystem::path> find_bundle(const Reader& log, const registry::Cut& cut,
                                                 const std::filesystem::path& elsewhere) {
  for (const auto& folder : {elsewhere, archive_of(log.folder), log.folder.archive()}) {
    auto file = folder / bundle_name(log.key, cut);
    if (!folder.empty() && exists(file)) return file;
  }
  return std::nullopt;
}

}  // namespace

std::string bundle_name(const merkle::PublicKey& key, const registry::Cut& cut) {
  return fmt::format("{}{:012}-{:012}-{}.bundle", prefix_for(key), cut.first, cut.last,
                     hex(cut.state).substr(0, 8));
}

Folder content_beside(const std::filesystem::path& bundle) {
  return {std::filesystem::path{bundle}.replace_extension(content_ending)};
}

std::vector<Folder> archived_content(const Reader& log) {
  const std::string prefix = prefix_for(log.key);
  std::vector<Folder> found;
  for (const auto& folder : std::set{archive_of(log.folder), log.folder.archive()}) {
    if (!exists(folder)) continue;
    for (const auto& entry : std::filesystem::directory_iterator{folder}) {
      const std::string name = entry.path().filename();
      if (name.starts_with(prefix) && name.ends_with(content_ending)) found.push_back({entry});
    }
  }
  return found;
}

BundleChain bundles_of(const Reader& log, const std::filesystem::path& elsewhere) {
  BundleChain chain{.absent = newest_cut(log)};
  while (chain.absent) {
    const auto file = find_bundle(log, *chain.absent, elsewhere);
    if (!file) break;

    BundleHead head = read_bundle_head(*file);
    if (head.key != log.key || head.cut != *chain.absent) {
      throw Fault{Fault::Kind::damaged,
                  fmt::format("{} is not this log's bundle of {}", file->string(),
                              name_records(chain.absent->first, chain.absent->last))};
    }
    chain.absent = head.opening;
    chain.bundles.push_back({*file, std::move(head)});
  }
  std::ranges::reverse(chain.bundles);
  return chain;
}

}  // namespace tipstaff::store
