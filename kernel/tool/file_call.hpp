#pragma once

#include <string>

#include "schemas/files.values.hpp"

namespace tipstaff::tool {

struct FileCall {
  std::string name;
  /// JSON. Content that is long or is not text appears as its size and hash.
  std::string arguments;
  bool writes = false;
};

/// The tool call that a file request in `folder` is judged as.
FileCall describe_file_call(const files::Request& request, const std::string& folder);

}  // namespace tipstaff::tool
