#include "kernel/plugin/lock.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <algorithm>
#include <stdexcept>

#include "kernel/action/canonical_json.hpp"
#include "kernel/base/base64.hpp"
#include "kernel/plugin/worker.hpp"
#include "kernel/text/printable.hpp"
#include "kernel/text/safe_path.hpp"

namespace tipstaff::plugin {
namespace {

using registry::LockedFile;

/// With the limit on files, it keeps a lock within one record.
constexpr std::size_t longest_plugin_path = 400;

std::string sha512_base64(std::string_view bytes) {
  std::string hash(64, '\0');
  if (EVP_Digest(bytes.data(), bytes.size(), reinterpret_cast<unsigned char*>(hash.data()), nullptr,
                 EVP_sha512(), nullptr) != 1) {
    throw std::runtime_error{"SHA-512 is not available"};
  }
  return base64(hash);
}

std::vector<LockedFile> hash_each(std::span<const File> files) {
  std::vector<LockedFile> locked;
  locked.reserve(files.size());
  for (const File& file : files) {
    locked.push_back(
        {file.path, file.executable, file.content.size(), sha512_base64(file.content)});
  }
  std::ranges::sort(locked, {}, &LockedFile::path);
  return locked;
}

const LockedFile* find_locked(const std::vector<LockedFile>& files, const std::string& path) {
  const auto found = std::ranges::lower_bound(files, path, {}, &LockedFile::path);
  return found != files.end() && found->path == path ? &*found : nullptr;
}

// No path holds a line break, so no two lists of files give the same lines.
std::string integrity_of(const std::vector<LockedFile>& files) {
  std::string lines;
  for (const LockedFile& file : files) {
    lines += fmt::format("{} {} {}\n", file.sha512, file.executable ? 'x' : '-', file.path);
  }
  return "sha512-" + sha512_base64(lines);
}

Result<void> check_paths(const std::vector<LockedFile>& files) {
  for (const LockedFile& file : files) {
    const std::string& path = file.path;
    if (path == "." || text::safe_path(path).value_or(".") != path ||
        text::printable(path) != path || path.size() > longest_plugin_path) {
      return failure(fmt::format("{} is not a plain relative path of {} bytes at most",
                                 text::quote(path), longest_plugin_path));
    }
    if (find_locked(files, path) != &file) return failure(path + " is there twice");

    for (auto slash = path.find('/'); slash != std::string::npos;
         slash = path.find('/', slash + 1)) {
      if (find_locked(files, path.substr(0, slash)) == nullptr) continue;
      return failure(path.substr(0, slash) + " is both a file and a folder");
    }
  }
  return {};
}

Result<void> check_main(const Manifest& manifest, const std::vector<LockedFile>& files) {
  const auto refuse = [&](std::string_view cause) {
    return failure(
        fmt::format("{}: main: {} {}", manifest_file, text::quote(manifest.main), cause));
  };
  const LockedFile* main = find_locked(files, manifest.main);
  if (main == nullptr) return refuse("is not one of the plugin's files");
  if (main->executable || !interpreter_for(manifest.main).empty()) return {};
  return refuse("is not executable, and does not end in .py, .js, .mjs, .cjs or .sh");
}

std::string json_list(const std::vector<std::string>& texts) {
  std::string list;
  for (const std::string& text : texts) {
    list += (list.empty() ? "" : ",") + json_string(text);
  }
  return "[" + list + "]";
}

}  // namespace

std::string over_the_limits(const Limits& limits) {
  return fmt::format(
      "a plugin has at most {} files (limits.package_files) and {:g} MiB (limits.package_size)",
      limits.package_files, static_cast<double>(limits.package_size) / mebibyte);
}

Result<registry::PluginLock> lock_of(std::span<const File> files, const Limits& limits) {
  const auto found = std::ranges::find(files, manifest_file, &File::path);
  if (found == files.end()) return failure(fmt::format("there is no {}", manifest_file));
  const Result<Manifest> manifest = parse_manifest(found->content);
  if (!manifest) return failure(manifest.error());

  std::size_t bytes = 0;
  for (const File& file : files) {
    bytes += file.content.size();
  }
  if (files.size() > limits.package_files || bytes > limits.package_size) {
    return failure(over_the_limits(limits));
  }

  registry::PluginLock lock{
      .name = manifest->name, .manifest = found->content, .files = hash_each(files)};
  lock.integrity = integrity_of(lock.files);
  return check_paths(lock.files)
      .and_then([&] { return check_main(*manifest, lock.files); })
      .map([&] { return std::move(lock); });
}

Result<void> verify(const registry::PluginLock& lock, std::span<const File> files) {
  const std::vector<LockedFile> present = hash_each(files);
  for (const LockedFile& locked : lock.files) {
    const LockedFile* file = find_locked(present, locked.path);
    if (file == nullptr) return failure(locked.path + " is missing");
    if (*file != locked) return failure(locked.path + " has changed");
  }
  for (const LockedFile& file : present) {
    if (find_locked(lock.files, file.path) != nullptr) continue;
    return failure(text::printable(file.path, longest_plugin_path) + " has been added");
  }
  return {};
}

Installed summary_of(const registry::PluginLock& lock) {
  Installed summary{.name = lock.name,
                    .integrity = lock.integrity,
                    .files = static_cast<std::uint32_t>(lock.files.size())};
  const Result<Manifest> manifest = parse_manifest(lock.manifest);
  if (!manifest) {
    summary.problem = manifest.error();
    return summary;
  }

  summary.version = manifest->version;
  summary.filesystem = word_for(manifest->filesystem);
  for (const net::Endpoint& endpoint : manifest->network) {
    summary.network.push_back(net::to_string(endpoint));
  }
  for (const SecretName& credential : manifest->credentials) {
    summary.credentials.push_back(credential.text);
  }
  for (const Tool& tool : manifest->tools) {
    summary.tools.push_back(tool.name);
  }
  return summary;
}

std::string install_arguments(const registry::PluginLock& lock, bool replaces) {
  const Installed plugin = summary_of(lock);
  return fmt::format(R"({{"plugin":{},"version":{},"network":{},"filesystem":{},"credentials":{},)"
                     R"("tools":{},"sha512":{},"replaces":{}}})",
                     json_string(plugin.name), json_string(plugin.version),
                     json_list(plugin.network), json_string(plugin.filesystem),
                     json_list(plugin.credentials), json_list(plugin.tools),
                     json_string(plugin.integrity), replaces);
}

}  // namespace tipstaff::plugin
