#include "adapters/metrics/footprint.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <ctime>
#include <fstream>
#include <iterator>

namespace tipstaff::metrics {
namespace {

namespace fs = std::filesystem;

/// Zero when it cannot be read.
std::ptrdiff_t entries_in(const fs::path& folder) {
  std::error_code error;
  return std::distance(fs::directory_iterator{folder, error}, fs::directory_iterator{});
}

}  // namespace

void expose_process(Exposition& out) {
  out.counter("process_cpu_seconds_total", "User and system time.")
      .sample(static_cast<double>(std::clock()) / CLOCKS_PER_SEC);

  std::int64_t pages = 0;
  std::int64_t resident_pages = 0;
  if (std::ifstream{"/proc/self/statm"} >> pages >> resident_pages) {
    out.gauge("process_resident_memory_bytes", "Resident memory.")
        .sample(resident_pages * ::sysconf(_SC_PAGESIZE));
  }

  if (const auto threads = entries_in("/proc/self/task"); threads > 0) {
    out.gauge("process_threads", "Threads.").sample(threads);
  }
  // One of them is the listing's own.
  if (const auto open = entries_in("/proc/self/fd"); open > 0) {
    out.gauge("process_open_fds", "Open file descriptors.").sample(open - 1);
  }
  if (rlimit most{}; ::getrlimit(RLIMIT_NOFILE, &most) == 0) {
    out.gauge("process_max_fds", "The limit on open file descriptors.").sample(most.rlim_cur);
  }
}

DiskUse measure_disk(const fs::path& folder) {
  DiskUse use{.free = fs::space(folder).available};
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator{folder}) {
    // The store may have removed it since it was listed.
    std::error_code error;
    const std::uintmax_t size = entry.file_size(error);
    if (!error) use.used += size;
  }
  return use;
}

}  // namespace tipstaff::metrics
