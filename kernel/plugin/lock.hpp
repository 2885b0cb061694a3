// A plugin's lock: the SHA-512 of every file, and one hash over them all.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "kernel/base/limits.hpp"
#include "kernel/plugin/manifest.hpp"
#include "schemas/registry.values.hpp"

namespace tipstaff::plugin {

/// The sentence that names the limits on its size and its files.
std::string over_the_limits(const Limits& limits);

/// Fails, naming the cause, unless the files are a plugin that could run. Their order is
/// immaterial.
Result<registry::PluginLock> lock_of(std::span<const File> files, const Limits& limits = {});

/// Fails, naming the first file that is changed, missing or added.
Result<void> verify(const registry::PluginLock& lock, std::span<const File> files);

/// What a person is shown of it.
Installed summary_of(const registry::PluginLock& lock);

/// The arguments of the floor that installs it, as JSON. They bind every byte.
std::string install_arguments(const registry::PluginLock& lock, bool replaces);

}  // namespace tipstaff::plugin
