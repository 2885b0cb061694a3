// Finding a log's bundles. Every failure is a Fault.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "adapters/store/archive_bundle.hpp"

namespace tipstaff::store {

/// It tells logs apart, and two histories of one log, so that they can share a folder.
std::string bundle_name(const merkle::PublicKey& key, const registry::Cut& cut);

/// Holds the kept content that left the log with that bundle.
Folder content_beside(const std::filesystem::path& bundle);

/// Those of this log, in all its archive folders.
std::vector<Folder> archived_content(const Reader& log);

struct Shelved {
  std::filesystem::path file;
  BundleHead head;
};

/// The bundles that lead up to the log without a gap.
struct BundleChain {
  /// The oldest first.
  std::vector<Shelved> bundles;
  /// The one before them, unless they start at record 1. It was discarded, or it is lost.
  std::optional<registry::Cut> absent;
};

/// Reads only their heads. It looks in the log's archive folders, and first in `elsewhere`.
BundleChain bundles_of(const Reader& log, const std::filesystem::path& elsewhere = {});

}  // namespace tipstaff::store
