#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "kernel/base/result.hpp"

namespace tipstaff::os {

struct Program {
  /// The first is looked up on this process's PATH, unless it has a slash.
  std::vector<std::string> arguments;
  /// As NAME=value.
  std::vector<std::string> environment;
  /// Empty for this process's own.
  std::string folder;
  /// Each is /dev/null unless it is set.
  std::optional<int> input;
  std::optional<int> output;
  std::optional<int> errors;
  /// These become its descriptors from 3 on.
  std::vector<int> further;
};

/// Starts it in a session of its own, with no other descriptor and every signal at its default.
/// The caller must reap it.
Result<pid_t> spawn(Program program);

/// Whether it is a file that this user can run.
bool is_program(const std::filesystem::path& path);

/// The first program of that name in the absolute folders of this process's PATH.
std::optional<std::filesystem::path> find_on_path(const std::string& name);

/// This process's, as NAME=value.
std::vector<std::string> own_environment();

/// From what `waitpid` gives to what a shell reports.
int shell_status(int wait_status);

}  // namespace tipstaff::os
