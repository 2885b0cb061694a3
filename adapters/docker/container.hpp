// What may differ between Tipstaff's containers. The walls may not, and are added here.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kernel/base/resources.hpp"

namespace tipstaff::docker {

struct Bind {
  std::string source;
  std::string at;
  bool writable = false;
};

struct Container {
  std::string image;
  /// In place of the image's entry point and command.
  std::vector<std::string> command;
  std::uint32_t user = 0;
  std::uint32_t group = 0;
  Resources limits;
  std::vector<Bind> binds;
  /// Empty folders in memory, and whether each is writable.
  std::map<std::string, bool> folders;
  std::map<std::string, std::string> labels;
};

/// The JSON that creates it with no network, no capabilities, no way to new privileges, and a
/// read-only root.
std::string describe(const Container& container);

}  // namespace tipstaff::docker
