// A file that is one Zstandard stream of byte strings, each after its length. Every failure is a
// Fault.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "adapters/os/fd.hpp"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace tipstaff::store {

class FrameWriter {
 public:
  explicit FrameWriter(std::filesystem::path path);

  void add(std::string_view bytes);

  /// Ends the stream and waits for the disk. Whoever reads the file next reads it from there.
  void finish();

 private:
  void compress(std::string_view bytes, bool last);

  std::filesystem::path path_;
  os::Fd file_;
  std::shared_ptr<ZSTD_CCtx_s> context_;
  std::string output_;
};

class FrameReader {
 public:
  explicit FrameReader(std::filesystem::path path);

  /// Good until the next call. Empty at the end of the file, even one inside a frame.
  std::optional<std::string_view> next(std::size_t longest);

  /// Whether the stream and the file both end here, with a good checksum.
  bool ends_cleanly();

 private:
  bool gather(std::size_t size);

  std::filesystem::path path_;
  os::Fd file_;
  std::shared_ptr<ZSTD_DCtx_s> context_;
  std::string input_;
  std::size_t consumed_ = 0;
  std::string plain_;
  std::size_t taken_ = 0;
  bool whole_ = false;
};

/// Whether this is a regular file that begins as a Zstandard stream does.
bool holds_frames(const std::filesystem::path& path);

}  // namespace tipstaff::store
