#include "adapters/store/frames.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <zstd.h>

#include <cerrno>
#include <fstream>
#include <utility>

#include "adapters/os/files.hpp"
#include "adapters/store/disk.hpp"
#include "adapters/store/layout.hpp"
#include "kernel/base/limits.hpp"

namespace tipstaff::store {
namespace {

constexpr std::size_t length_size = 4;
constexpr std::size_t stream_step = 128 * kibibyte;

}  // namespace

FrameWriter::FrameWriter(std::filesystem::path path)
    : path_{std::move(path)},
      file_{::open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600)},
      output_(stream_step, '\0') {
  if (!file_) throw system_fault("cannot write " + path_.string());
  context_.reset(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context_) throw std::bad_alloc{};
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
}

void FrameWriter::add(std::string_view bytes) {
  std::string length;
  append_number(length, bytes.size());
  compress(std::string_view{length}.substr(length.size() - length_size), false);
  compress(bytes, false);
}

void FrameWriter::finish() {
  compress({}, true);
  if (::fsync(file_.get()) != 0) throw system_fault("cannot sync " + path_.string());
  ::posix_fadvise(file_.get(), 0, 0, POSIX_FADV_DONTNEED);
}

void FrameWriter::compress(std::string_view bytes, bool last) {
  ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
  std::size_t unwritten = 1;
  while (in.pos < in.size || (last && unwritten != 0)) {
    ZSTD_outBuffer out{output_.data(), output_.size(), 0};
    unwritten =
        ZSTD_compressStream2(context_.get(), &out, &in, last ? ZSTD_e_end : ZSTD_e_continue);
    if (ZSTD_isError(unwritten) != 0) {
      throw Fault{Fault::Kind::unavailable, fmt::format("cannot compress {}: {}", path_.string(),
                                                        ZSTD_getErrorName(unwritten))};
    }
    if (out.pos > 0) must(os::write_all(file_.get(), path_.native(), {output_.data(), out.pos}));
  }
}

FrameReader::FrameReader(std::filesystem::path path)
    : path_{std::move(path)}, file_{::open(path_.c_str(), O_RDONLY | O_CLOEXEC)} {
  if (!file_) throw system_fault("cannot open " + path_.string());
  context_.reset(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context_) throw std::bad_alloc{};
}

std::optional<std::string_view> FrameReader::next(std::size_t longest) {
  if (!gather(length_size)) return std::nullopt;
  const std::size_t size = number_in(std::string_view{plain_}.substr(taken_, length_size));
  if (size > longest) throw Fault{Fault::Kind::damaged, "it has a part of an impossible length"};
  if (!gather(length_size + size)) return std::nullopt;

  taken_ += length_size + size;
  return std::string_view{plain_}.substr(taken_ - size, size);
}

bool FrameReader::ends_cleanly() {
  return !gather(1) && whole_;
}

// The buffer grows with what arrives, and never by what a length claims.
bool FrameReader::gather(std::size_t size) {
  while (plain_.size() - taken_ < size) {
    plain_.erase(0, std::exchange(taken_, 0));
    if (consumed_ == input_.size()) {
      input_.resize(stream_step);
      const ssize_t count = TEMP_FAILURE_RETRY(::read(file_.get(), input_.data(), input_.size()));
      if (count < 0) throw system_fault("cannot read " + path_.string());
      input_.resize(static_cast<std::size_t>(count));
      consumed_ = 0;
    }

    const std::size_t before = plain_.size();
    plain_.resize(before + stream_step);
    ZSTD_inBuffer in{input_.data(), input_.size(), consumed_};
    ZSTD_outBuffer out{plain_.data(), plain_.size(), before};
    const std::size_t wanted = ZSTD_decompressStream(context_.get(), &out, &in);
    plain_.resize(out.pos);
    if (ZSTD_isError(wanted) != 0) {
      throw Fault{Fault::Kind::damaged,
                  fmt::format("it cannot be decompressed: {}", ZSTD_getErrorName(wanted))};
    }

    if (in.pos == consumed_ && out.pos == before) return false;
    consumed_ = in.pos;
    whole_ = wanted == 0;
  }
  return true;
}

bool holds_frames(const std::filesystem::path& path) {
  std::error_code absent;
  if (!is_regular_file(path, absent)) return false;

  std::string start(4, '\0');
  std::ifstream{path}.read(start.data(), std::ssize(start));
  return start == "\x28\xb5\x2f\xfd";
}

}  // namespace tipstaff::store
