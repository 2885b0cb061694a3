#include "adapters/plugin/store.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <cstdio>

#include "adapters/os/beneath.hpp"
#include "adapters/os/files.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/plugin/lock.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::plugin {
namespace {

using Path = std::filesystem::path;

class FolderCopy final : public actors::PluginCopy {
 public:
  FolderCopy(os::Home home, Path path) : home_{std::move(home)}, path_{std::move(path)} {}
  FolderCopy(const FolderCopy&) = delete;
  FolderCopy& operator=(const FolderCopy&) = delete;

  ~FolderCopy() override {
    std::error_code left_for_the_next_daemon;
    std::filesystem::remove_all(path_, left_for_the_next_daemon);
  }

  [[nodiscard]] std::string path() const override { return path_; }

  Result<void> install_as(const std::string& name) override {
    const Path target = installed_folder(home_, name);
    if (::renameat2(AT_FDCWD, path_.c_str(), AT_FDCWD, target.c_str(), RENAME_EXCHANGE) == 0) {
      return {};
    }

    // There is nothing to exchange with, or the file system cannot.
    std::error_code rename_will_say;
    std::filesystem::remove_all(target, rename_will_say);
    if (::rename(path_.c_str(), target.c_str()) == 0) return {};
    return os::system_failure("cannot write " + target.string());
  }

 private:
  os::Home home_;
  Path path_;
};

class FolderStore final : public actors::PluginStore {
 public:
  FolderStore(const os::Home& home, const Limits& limits)
      : home_{home}, limits_{limits}, copies_{installed_folder(home, ".copies")} {
    std::error_code none;
    std::filesystem::remove_all(copies_, none);
  }

  Result<std::vector<File>> read(const std::string& name) override {
    return read_folder(installed_folder(home_, name), limits_);
  }

  Result<std::shared_ptr<actors::PluginCopy>> copy(std::span<const File> files) override {
    constexpr std::size_t name_bytes = 8;
    const Path path = copies_ / hex(os::random_bytes(name_bytes));
    auto made = std::make_shared<FolderCopy>(home_, path);
    const auto root = os::make_private_folder(path).and_then([&] { return os::Root::at(path); });
    if (!root) return failure(root.error());

    for (const File& file : files) {
      const auto written = root->write(file.path, file.content, file.executable ? 0700 : 0600);
      if (!written) return failure(written.error());
    }
    return made;
  }

  Result<void> erase(const std::string& name) override {
    const Path folder = installed_folder(home_, name);
    std::error_code error;
    std::filesystem::remove_all(folder, error);
    if (error)
      return failure(fmt::format("cannot delete {}: {}", folder.string(), error.message()));
    return {};
  }

 private:
  os::Home home_;
  Limits limits_;
  Path copies_;
};

}  // namespace

Result<std::vector<File>> read_folder(const Path& folder, const Limits& limits,
                                      std::string_view skipped) {
  const auto root = os::Root::at(folder);
  if (!root) return failure(root.error());

  std::vector<File> files;
  std::size_t bytes = 0;
  std::vector<std::string> folders{""};
  for (std::size_t next = 0; next < folders.size(); ++next) {
    const std::string prefix = folders[next];
    const auto entries = root->list(prefix + ".");
    if (!entries) return failure(entries.error());

    for (const auto& [name, status] : *entries) {
      const std::string path = prefix + name;
      if (path == skipped) continue;
      if (files.size() >= limits.package_files || folders.size() > limits.package_files ||
          static_cast<std::size_t>(status.st_size) > limits.package_size - bytes) {
        return failure(over_the_limits(limits));
      }

      if (S_ISDIR(status.st_mode)) {
        folders.push_back(path + "/");
        continue;
      }
      if (!S_ISREG(status.st_mode)) {
        return failure(text::quote(path) +
                       " is a link or a special file; a plugin has only plain files and folders");
      }
      auto content = root->read(path, limits.package_size - bytes);
      if (!content) return failure(content.error());
      bytes += content->size();
      files.push_back({path, (status.st_mode & S_IXUSR) != 0, std::move(*content)});
    }
  }
  return files;
}

Path installed_folder(const os::Home& home, const std::string& name) {
  return home.root / "plugins" / name;
}

std::unique_ptr<actors::PluginStore> open_store(const os::Home& home, const Limits& limits) {
  return std::make_unique<FolderStore>(home, limits);
}

}  // namespace tipstaff::plugin
