// A container's folder in Tipstaff's home. See adapters/sandbox/container_folder.hpp.
#pragma once

#include <string>

#include "adapters/docker/engine.hpp"
#include "adapters/sandbox/place.hpp"
#include "tools/docker/order.hpp"

namespace tipstaff::keeper {

using sandbox::Path;

/// Its value is the home that made the container.
constexpr std::string_view home_label = "tipstaff.home";

/// Opens a folder and takes its lock, as `flock` would. Empty when it cannot.
os::Fd lock_folder(const Path& folder, int operation);

class Berth {
 public:
  /// Under a fresh name, which is also the container's.
  static Result<Berth> make(const Path& home, const Path& engine);

  [[nodiscard]] std::string name() const { return path_.filename(); }
  [[nodiscard]] const os::Fd& folder() const { return folder_; }

  /// Writes the order's files, and gives the whole container.
  [[nodiscard]] Result<docker::Container> furnish(Order order, const docker::Image& image) const;

  /// Makes the socket at which the container's `tipstaff-init` will call.
  [[nodiscard]] Result<os::Fd> listen() const;
  void stop_listening() const;

  void clear() const;

 private:
  Berth(Path path, os::Fd folder) : path_{std::move(path)}, folder_{std::move(folder)} {}

  Path path_;
  os::Fd folder_;
};

}  // namespace tipstaff::keeper
