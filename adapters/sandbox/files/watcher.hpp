// Sees private files being opened, linked or moved. Linux queues an inotify event before the call
// that caused it returns, in whatever namespace, but does not say who made the call.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "actors/ports/files.hpp"
#include "adapters/os/fd.hpp"

namespace tipstaff::sandbox {

/// All watches share one queue, so that one read tells whether any has fired. It must outlive them.
class FileWatcher {
 public:
  actors::FileWatch watch(const actors::WatchOrder& order,
                          std::function<void(const actors::Sighting&)> seen);
  void drain();

 private:
  class Watch;

  struct Interest {
    Watch* watch = nullptr;
    std::uint32_t events = 0;
    /// The private path that it guards.
    std::string path;
    /// In a folder, the one entry that matters. Empty for all.
    std::string entry;
  };

  void dispatch(int descriptor, std::uint32_t events, std::string_view entry);
  void doubt_all(const std::string& cause);

  os::Fd queue_;
  std::multimap<int, Interest> interests_;
};

}  // namespace tipstaff::sandbox
