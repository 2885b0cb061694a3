// A file without a disk, for the parsers that take a path.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "adapters/os/fd.hpp"
#include "tests/fuzz/targets.hpp"

namespace tipstaff::fuzz {

class MemoryFile {
 public:
  explicit MemoryFile(std::string_view content = {}) { overwrite(0, content); }

  [[nodiscard]] std::filesystem::path path() const {
    return "/proc/self/fd/" + std::to_string(file_.get());
  }

  [[nodiscard]] std::size_t size() const { return std::filesystem::file_size(path()); }

  void overwrite(std::size_t offset, std::string_view bytes) const {
    const ssize_t count =
        ::pwrite(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    require(count == std::ssize(bytes), "there is a file to test with");
  }

 private:
  os::Fd file_{::memfd_create("fuzz", MFD_CLOEXEC)};
};

}  // namespace tipstaff::fuzz
