// Tar in and out. libarchive reads and writes the format, and never touches the disk.
#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <array>
#include <map>
#include <memory>

#include "adapters/sandbox/files/tools.hpp"
#include "kernel/text/printable.hpp"
#include "kernel/text/safe_path.hpp"

namespace tipstaff::sandbox {
namespace {

constexpr std::size_t most_members = 100'000;
constexpr std::size_t largest_unpacked = 256 * mebibyte;

using Archive = std::unique_ptr<archive, int (*)(archive*)>;

tl::unexpected<Refusal> damaged(const Archive& tar) {
  const char* cause = ::archive_error_string(tar.get());
  return refused(RefusalCode::invalid,
                 "not a sound tar archive: " + text::printable(cause == nullptr ? "" : cause));
}

tl::unexpected<Refusal> bad_member(std::string_view path, std::string_view why) {
  return refused(RefusalCode::invalid, fmt::format("{} in the archive {}", text::quote(path), why));
}

tl::unexpected<Refusal> archive_over(std::size_t limit, std::string_view unit) {
  return refused(RefusalCode::over_limit,
                 fmt::format("the archive holds more than {} {}", limit, unit));
}

struct Member {
  mode_t mode = 0;
  /// For a link, its target.
  std::string content;
};

/// By path, so that a folder comes before what it holds. Of two with one path, the later counts.
using Members = std::map<std::string, Member>;

Answer<Member> read_member(const Archive& tar, archive_entry* entry, const std::string& path,
                           const Members& earlier, std::size_t room) {
  if (const char* other = ::archive_entry_hardlink(entry)) {
    const auto linked = earlier.find(text::safe_path(other).value_or(""));
    if (linked == earlier.end()) return bad_member(path, "is a hard link to a file outside it");
    return linked->second;
  }

  Member member{.mode = ::archive_entry_mode(entry)};
  if (S_ISLNK(member.mode)) {
    const char* target = ::archive_entry_symlink(entry);
    member.content = target == nullptr ? "" : target;
    const Path reached = (Path{path}.parent_path() / member.content).lexically_normal();
    if (!member.content.empty() && text::safe_path(reached.native())) return member;
    return bad_member(path, "is a link that leads outside it");
  }
  if (S_ISDIR(member.mode)) return member;
  if (!S_ISREG(member.mode)) return bad_member(path, "is not a file, a folder or a link");

  std::array<char, 64 * kibibyte> buffer;
  while (member.content.size() <= room) {
    const la_ssize_t count = ::archive_read_data(tar.get(), buffer.data(), buffer.size());
    if (count < 0) return damaged(tar);
    if (count == 0) break;
    member.content.append(buffer.data(), static_cast<std::size_t>(count));
  }
  return member;
}

Answer<Members> read_members(std::string_view bytes) {
  const Archive tar{::archive_read_new(), ::archive_read_free};
  ::archive_read_support_format_tar(tar.get());
  ::archive_read_support_filter_gzip(tar.get());
  if (::archive_read_open_memory(tar.get(), bytes.data(), bytes.size()) != ARCHIVE_OK) {
    return damaged(tar);
  }

  Members members;
  for (std::size_t count = 0, size = 0; count <= most_members; ++count) {
    archive_entry* entry = nullptr;
    // A name outside ASCII draws a warning, and comes as the bytes that it is.
    const int status = ::archive_read_next_header(tar.get(), &entry);
    if (status == ARCHIVE_EOF) return members;
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) return damaged(tar);
    const char* name = ::archive_entry_pathname(entry);
    if (name == nullptr) return damaged(tar);

    const auto path = text::safe_path(name);
    if (!path) return refused(RefusalCode::invalid, "in the archive, " + path.error());
    auto member = read_member(tar, entry, *path, members, largest_unpacked - size);
    if (!member) return refused(member.error());
    size += member->content.size() + path->size();
    if (size > largest_unpacked) return archive_over(largest_unpacked, "bytes");
    members[*path] = std::move(*member);
  }
  return archive_over(most_members, "members");
}

/// Where the member goes. Empty for one that is protected, but is there as it is in the archive.
Answer<std::string> place_member(ToolRoot& root, const std::string& folder, const Members& members,
                                 const std::string& name) {
  const Member& member = members.at(name);
  const Path parent = Path{name}.parent_path();
  for (Path above = parent; !above.empty(); above = above.parent_path()) {
    const auto found = members.find(above);
    if (found != members.end() && !S_ISDIR(found->second.mode)) {
      return bad_member(name, "lies below a link or a file");
    }
  }

  // As with tar, a file takes the place of a link, and a folder is merged with what is there.
  const bool is_folder = S_ISDIR(member.mode);
  auto path = root.destination(joined(folder, is_folder ? name : parent.native()));
  if (!path) return path;
  if (!is_folder) *path = joined(*path, Path{name}.filename());

  const auto present = root.peek(*path);
  if (present && S_ISDIR(present->status.st_mode) != is_folder &&
      !S_ISLNK(present->status.st_mode)) {
    return bad_member(name, is_folder ? "would replace a file" : "would replace a folder");
  }
  if (present && is_folder) return "";

  const auto writable = root.check_writable(*path);
  if (writable) return path;
  const bool comparable = present && S_ISREG(member.mode) && root.find(*path);
  if (comparable && whole_file(root, *present, member.content.size()) == member.content) return "";
  return refused(writable.error());
}

Answer<void> add_member(const Archive& tar, const std::string& name, const struct stat& status,
                        const std::string& content) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry{::archive_entry_new(),
                                                                       ::archive_entry_free};
  const std::size_t size = S_ISREG(status.st_mode) ? content.size() : 0;
  ::archive_entry_set_pathname(entry.get(), name.c_str());
  ::archive_entry_set_mode(entry.get(), status.st_mode & (S_IFMT | ACCESSPERMS));
  ::archive_entry_set_mtime(entry.get(), status.st_mtim.tv_sec, 0);
  ::archive_entry_set_size(entry.get(), static_cast<la_int64_t>(size));
  if (S_ISLNK(status.st_mode)) ::archive_entry_set_symlink(entry.get(), content.c_str());

  if (::archive_write_header(tar.get(), entry.get()) < ARCHIVE_WARN ||
      (size > 0 && ::archive_write_data(tar.get(), content.data(), size) < 0)) {
    return damaged(tar);
  }
  return {};
}

la_ssize_t append_output(archive* /*tar*/, void* output, const void* bytes, std::size_t size) {
  static_cast<std::string*>(output)->append(static_cast<const char*>(bytes), size);
  return static_cast<la_ssize_t>(size);
}

}  // namespace

Answer<files::Outcome> use_tool(ToolRoot& root, const files::Pack& request) {
  const auto start = root.find(request.path);
  if (!start) return refused(start.error());

  files::Outcome outcome;
  const Archive tar{::archive_write_new(), ::archive_write_free};
  ::archive_write_set_format_gnutar(tar.get());
  if (::archive_write_open(tar.get(), &outcome.content, nullptr, append_output, nullptr) < 0) {
    return damaged(tar);
  }

  const bool is_folder = S_ISDIR(start->status.st_mode);
  Answer<void> packed;
  const auto pack = [&](const Found& found) {
    const mode_t mode = found.status.st_mode;
    if (!S_ISREG(mode) && !S_ISDIR(mode) && !S_ISLNK(mode)) return Onward::pass;

    Answer<std::string> content;
    if (S_ISREG(mode)) content = whole_file(root, found, largest_transfer);
    if (S_ISLNK(mode)) content = root.link_target(found);
    const Path path = found.path;
    const Path name = is_folder ? path.lexically_relative(start->path) : path.filename();
    packed = content.and_then(
        [&](const std::string& bytes) { return add_member(tar, name, found.status, bytes); });
    if (outcome.content.size() > largest_transfer) packed = archive_over(largest_transfer, "bytes");
    if (!S_ISDIR(mode)) ++outcome.count;
    return packed ? Onward::enter : Onward::stop;
  };

  if (!is_folder) {
    pack(*start);
  } else if (auto walked = root.walk_below(*start, true, pack); !walked) {
    return refused(walked.error());
  }
  if (!packed) return refused(packed.error());
  if (::archive_write_close(tar.get()) != ARCHIVE_OK) return damaged(tar);
  return outcome;
}

Answer<files::Outcome> use_tool(ToolRoot& root, const files::Unpack& request) {
  if (request.archive.size() > largest_transfer) return archive_over(largest_transfer, "bytes");
  const auto folder = root.destination(request.path);
  const auto members =
      folder.and_then([&](const std::string&) { return read_members(request.archive); });
  if (!members) return refused(members.error());

  std::vector<std::pair<std::string, const Member*>> placed;
  for (const auto& [name, member] : *members) {
    auto path = place_member(root, *folder, *members, name);
    if (!path) return refused(path.error());
    if (!path->empty()) placed.emplace_back(std::move(*path), &member);
  }

  files::Outcome outcome;
  Answer<void> done = root.make_folder(*folder);
  for (const auto& [path, member] : placed) {
    if (!done) break;
    if (S_ISDIR(member->mode)) {
      done = root.make_folder(path);
      continue;
    }
    done = S_ISLNK(member->mode) ? root.make_link(path, member->content)
                                 : root.write_file(path, member->content, member->mode);
    ++outcome.count;
  }
  return done.map([&] { return outcome; });
}

}  // namespace tipstaff::sandbox
