#include "tools/init/limit_watch.hpp"

#include <array>
#include <charconv>
#include <string_view>

namespace tipstaff::init {
namespace {

/// Whether the number after `name` has risen above `seen`, which it then becomes.
bool has_risen(const os::Fd& file, std::string_view name, std::uint64_t& seen) {
  std::array<char, 512> buffer{};
  const auto size = ::pread(file.get(), buffer.data(), buffer.size(), 0);
  if (size <= 0) return false;

  const std::string_view text{buffer.data(), static_cast<std::size_t>(size)};
  const auto at = text.find(name);
  if (at == std::string_view::npos) return false;

  const std::uint64_t before = seen;
  std::from_chars(text.data() + at + name.size(), text.data() + text.size(), seen);
  return seen > before;
}

}  // namespace

LimitWatch::LimitWatch(os::Fd memory, os::Fd pids)
    : memory_{std::move(memory)}, pids_{std::move(pids)} {
  check();
}

std::optional<sandbox::Resource> LimitWatch::check() {
  const bool killed = has_risen(memory_, "oom_kill ", kills_);
  const bool refused = has_risen(pids_, "max ", refused_forks_);
  if (refused) return sandbox::Resource::processes;
  if (killed) return sandbox::Resource::memory;
  return std::nullopt;
}

}  // namespace tipstaff::init
