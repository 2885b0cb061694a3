// The plugins from C++. plugin.capnp says what each call means.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "adapters/rpc/handles.hpp"

namespace tipstaff::rpc {

class Toolbox : public Handle {
 public:
  using Handle::Handle;

  Answer<std::vector<plugin::Tool>> tools();
  Answer<plugin::Called> call(const std::string& tool, const std::string& arguments,
                              const ApprovalId& approval = {});
  Answer<plugin::Called> install(std::span<const plugin::File> files,
                                 const ApprovalId& approval = {});
};

class PluginShelf : public Handle {
 public:
  using Handle::Handle;

  Answer<std::vector<plugin::Installed>> list(bool verify);
  /// Stages the files, and adds them.
  Answer<void> add(std::span<const plugin::File> files, const std::string& integrity);
  Answer<void> remove(const std::string& name);

 private:
  Answer<void> stage(std::span<const plugin::File> files);
};

}  // namespace tipstaff::rpc
