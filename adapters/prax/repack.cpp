#include "adapters/prax/repack.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <filesystem>
#include <memory>

namespace tipstaff::prax {
namespace {

using Archive = std::unique_ptr<archive, int (*)(archive*)>;

la_ssize_t append_packed(archive* /*tar*/, void* packed, const void* bytes, std::size_t size) {
  static_cast<std::string*>(packed)->append(static_cast<const char*>(bytes), size);
  return static_cast<la_ssize_t>(size);
}

bool copy_member(const Archive& from, archive_entry* entry, const Archive& to,
                 const std::filesystem::path& folder) {
  const auto name = (folder / ::archive_entry_pathname(entry)).lexically_normal();
  ::archive_entry_set_pathname(entry, name.c_str());

  std::string content(static_cast<std::size_t>(::archive_entry_size(entry)), '\0');
  const auto size = static_cast<la_ssize_t>(content.size());
  return ::archive_write_header(to.get(), entry) >= ARCHIVE_WARN &&
         ::archive_read_data(from.get(), content.data(), content.size()) == size &&
         ::archive_write_data(to.get(), content.data(), content.size()) == size;
}

}  // namespace

Result<std::string> repacked(std::string_view tar, const std::string& folder) {
  std::string packed;
  const Archive from{::archive_read_new(), ::archive_read_free};
  const Archive to{::archive_write_new(), ::archive_write_free};
  ::archive_read_support_format_empty(from.get());
  ::archive_read_support_format_tar(from.get());
  ::archive_write_set_format_gnutar(to.get());

  bool sound =
      ::archive_read_open_memory(from.get(), tar.data(), tar.size()) == ARCHIVE_OK &&
      ::archive_write_open(to.get(), &packed, nullptr, append_packed, nullptr) == ARCHIVE_OK;
  while (sound) {
    archive_entry* entry = nullptr;
    const int status = ::archive_read_next_header(from.get(), &entry);
    if (status == ARCHIVE_EOF) break;

    sound = status == ARCHIVE_OK || status == ARCHIVE_WARN;
    if (sound && ::archive_entry_filetype(entry) == AE_IFREG) {
      sound = copy_member(from, entry, to, folder);
    }
  }
  if (!sound || ::archive_write_close(to.get()) != ARCHIVE_OK) {
    return failure("the archive could not be made");
  }
  return packed;
}

}  // namespace tipstaff::prax
