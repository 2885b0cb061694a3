#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "actors/capabilities/bearer.hpp"
#include "actors/ports/plugins.hpp"

namespace tipstaff::capabilities {

/// A person's hold on the installed plugins. schemas/plugin.capnp specifies it.
class PluginShelf {
 public:
  explicit PluginShelf(const Bearer& bearer) : bearer_{bearer} {}

  void list(bool verify, Then<std::vector<plugin::Installed>> then);
  void stage(std::vector<plugin::File> files, const Then<void>& then);
  void add(const std::string& integrity, Then<void> then);
  void remove(const std::string& name, Then<void> then);

 private:
  Bearer bearer_;
  std::vector<plugin::File> staged_;
  std::size_t staged_bytes_ = 0;
};

/// A plugin that is ready to be installed.
struct PluginPackage {
  registry::PluginLock lock;
  std::vector<plugin::File> files;
};

/// Refuses files that are no plugin. A person is the empty `sender`.
void pack_plugin(Services& services, const AgentName& sender, std::vector<plugin::File> files,
                 Then<std::shared_ptr<const PluginPackage>> then);

/// Whoever calls it vouches that a person has consented to this package.
void install_plugin(const Bearer& bearer, const std::shared_ptr<const PluginPackage>& package,
                    Then<void> then);

/// Deletes the copy away from the loop.
void discard_copy(Services& services, std::shared_ptr<actors::PluginCopy> copy);

/// A failure of the store, as a refusal.
template <class Value>
Answer<Value> from_store(Result<Value> result) {
  return std::move(result).map_error(
      [](std::string cause) { return Refusal{RefusalCode::unavailable, std::move(cause)}; });
}

/// Also refuses in a daemon that has no plugin store.
Answer<void> check_plugin_access(const Bearer& bearer);

}  // namespace tipstaff::capabilities
