// Other tools' policies, as Tipstaff's. docs/import.md describes what becomes of each setting.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/base/result.hpp"

namespace tipstaff::importing {

enum class Effect : std::uint8_t {
  /// The result may allow, or ask about, something that the original would not.
  looser,
  stricter,
  /// Worth knowing, and neither for certain.
  note,
};

std::string_view name_of(Effect effect);

/// What could not be carried over as it was.
struct Difference {
  Effect effect = Effect::note;
  /// In the original, as in "rules[2].paths". Both are safe to print.
  std::string where;
  std::string text;
};

struct Imported {
  /// "prax" or "sandbox-runtime".
  std::string_view format;
  /// It compiles, and has the differences as comments.
  std::string policy;
  std::vector<Difference> differences;
};

/// Where the policy will be used, in absolute paths.
struct Surroundings {
  std::string home;
  std::string workspace;
  /// What every sandbox can read: the system's folders and the toolchains.
  std::vector<std::string> shown;
};

/// Tells the format from the keys. A failure is one line that starts with `file`.
Result<Imported> import_policy(std::string_view file, std::string_view json,
                               const Surroundings& surroundings);

}  // namespace tipstaff::importing
