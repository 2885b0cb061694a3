#include "adapters/sandbox/files/tools.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "adapters/os/files.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::sandbox {
namespace {

constexpr std::size_t most_listed = 20'000;

files::Kind kind_of(mode_t mode) {
  if (S_ISREG(mode)) return files::Kind::file;
  if (S_ISDIR(mode)) return files::Kind::folder;
  return S_ISLNK(mode) ? files::Kind::link : files::Kind::other;
}

files::Entry entry_of(const Found& found) {
  const auto modified =
      std::chrono::seconds{found.status.st_mtim.tv_sec} +
      std::chrono::floor<Duration>(std::chrono::nanoseconds{found.status.st_mtim.tv_nsec});
  return {.path = found.path,
          .kind = kind_of(found.status.st_mode),
          .size = static_cast<std::uint64_t>(found.status.st_size),
          .modified = Instant{modified}};
}

tl::unexpected<Refusal> too_large(const std::string& path, std::size_t limit) {
  return refused(RefusalCode::over_limit,
                 fmt::format("{} is larger than the limit of {} bytes", text::quote(path), limit));
}

/// In linear time, whatever the texts are.
std::size_t find_text(std::string_view text, std::string_view sought) {
  const void* at = ::memmem(text.data(), text.size(), sought.data(), sought.size());
  return at == nullptr ? std::string_view::npos : static_cast<const char*>(at) - text.data();
}

}  // namespace

Answer<std::string> whole_file(ToolRoot& root, const Found& file, std::size_t limit) {
  const auto opened = root.open_file(file);
  if (!opened) return refused(opened.error());
  if (std::cmp_greater(file.status.st_size, limit)) return too_large(file.path, limit);

  auto content = os::read_all(opened->get(), text::quote(file.path), limit);
  if (!content) return file_refusal(content.error());
  return std::move(*content);
}

Answer<files::Outcome> use_tool(ToolRoot& root, const files::Read& request) {
  const auto file = root.find(request.path);
  const auto opened = file.and_then([&](const Found& found) { return root.open_file(found); });
  if (!opened) return refused(opened.error());

  files::Outcome outcome{.count = static_cast<std::uint64_t>(file->status.st_size)};
  const std::uint64_t left = outcome.count - std::min(request.offset, outcome.count);
  const std::uint64_t limit = request.limit == 0 ? largest_transfer : request.limit;
  std::string& content = outcome.content;
  content.resize(std::min<std::uint64_t>({left, limit, largest_transfer}));
  outcome.truncated = content.size() < left;

  for (std::size_t filled = 0; filled < content.size();) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(::pread(opened->get(), content.data() + filled, content.size() - filled,
                                   static_cast<off_t>(request.offset + filled)));
    if (count < 0) {
      return file_refusal(os::system_failure("cannot read " + text::quote(file->path)).value());
    }
    if (count == 0) content.resize(filled);
    filled += static_cast<std::size_t>(count);
  }
  return outcome;
}

Answer<files::Outcome> use_tool(ToolRoot& root, const files::Write& request) {
  if (request.content.size() > largest_transfer) return too_large(request.path, largest_transfer);
  return root.destination(request.path)
      .and_then([&](const std::string& path) { return root.write_file(path, request.content); })
      .map([&] { return files::Outcome{.count = request.content.size()}; });
}

Answer<files::Outcome> use_tool(ToolRoot& root, const files::Edit& request) {
  if (request.old_text.empty())
    return refused(RefusalCode::invalid, "the text to replace is empty");
  const auto file = root.find(request.path);
  const auto content =
      file.and_then([&](const Found& found) { return whole_file(root, found, largest_transfer); });
  if (!content) return refused(content.error());

  std::string edited;
  std::uint64_t count = 0;
  std::string_view rest = *content;
  for (std::size_t at = 0; (at = find_text(rest, request.old_text)) != std::string::npos; ++count) {
    edited.append(rest.substr(0, at)).append(request.new_text);
    rest.remove_prefix(at + request.old_text.size());
    if (edited.size() > largest_transfer) return too_large(file->path, largest_transfer);
  }
  if (count == 0 || (count > 1 && !request.all)) {
    return refused(
        RefusalCode::conflict,
        fmt::format("the text to replace occurs {} times in {}{}", count, text::quote(file->path),
                    count == 0 ? "" : ": give more of it, or replace all"));
  }
  return root.write_file(file->path, edited.append(rest)).map([&] {
    return files::Outcome{.count = count};
  });
}

Answer<files::Outcome> use_tool(ToolRoot& root, const files::ListFolder& request) {
  const auto folder = root.find(request.path);
  if (!folder) return refused(folder.error());
  if (!S_ISDIR(folder->status.st_mode)) return files::Outcome{.entries = {entry_of(*folder)}};

  files::Outcome outcome;
  const auto list = [&](const Found& found) {
    outcome.truncated = outcome.entries.size() == most_listed;
    if (outcome.truncated) return Onward::stop;
    outcome.entries.push_back(entry_of(found));
    return request.recursive ? Onward::enter : Onward::pass;
  };
  return root.walk_below(*folder, false, list).map([&] { return std::move(outcome); });
}

}  // namespace tipstaff::sandbox
