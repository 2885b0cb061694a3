#include "kernel/content/compression.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <new>

#include "kernel/base/limits.hpp"

namespace tipstaff::content {
namespace {

constexpr std::size_t zlib_step = 32 * kibibyte;
constexpr int gzip_envelope = 16;
constexpr int either_envelope = 32;
constexpr int zlib_memory_level = 8;

/// Zeroed, so that `end` is harmless even if it is never initialised.
std::shared_ptr<z_stream> new_z_stream(int (*end)(z_streamp)) {
  return {new z_stream{}, [end](z_stream* stream) {
            end(stream);
            delete stream;
          }};
}

int window_for(unsigned char first_byte) {
  const bool enveloped = first_byte == 0x1F || (first_byte & 0x0F) == Z_DEFLATED;
  return enveloped ? MAX_WBITS + either_envelope : -MAX_WBITS;
}

void aim(z_stream& stream, std::string_view input, char* output) {
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = static_cast<uInt>(input.size());
  stream.next_out = reinterpret_cast<Bytef*>(output);
  stream.avail_out = zlib_step;
}

}  // namespace

Result<std::string_view> Inflater::inflate(std::string_view& input) {
  if (!stream_ && !input.empty()) {
    stream_ = new_z_stream(inflateEnd);
    if (inflateInit2(stream_.get(), window_for(input.front())) != Z_OK) throw std::bad_alloc{};
    output_.resize(zlib_step);
  }

  while (!whole_ || !input.empty()) {
    aim(*stream_, input, output_.data());
    const int status = ::inflate(stream_.get(), Z_SYNC_FLUSH);
    input.remove_prefix(input.size() - stream_->avail_in);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      return failure("its compressed data is not valid");
    }

    whole_ = status == Z_STREAM_END;
    if (whole_) inflateReset(stream_.get());

    const std::size_t size = zlib_step - stream_->avail_out;
    if (size > 0 || input.empty()) return std::string_view{output_}.substr(0, size);
  }
  return std::string_view{};
}

Deflater::Deflater(Wrapping wrapping) : stream_{new_z_stream(deflateEnd)} {
  const int window = MAX_WBITS + (wrapping == Wrapping::gzip ? gzip_envelope : 0);
  if (deflateInit2(stream_.get(), Z_BEST_SPEED, Z_DEFLATED, window, zlib_memory_level,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc{};
  }
}

void Deflater::deflate(std::string_view input, Flush flush, std::string& out) {
  constexpr std::array modes{Z_NO_FLUSH, Z_SYNC_FLUSH, Z_FINISH};
  std::array<char, zlib_step> output;
  do {
    aim(*stream_, input, output.data());
    ::deflate(stream_.get(), modes.at(static_cast<std::size_t>(flush)));
    input.remove_prefix(input.size() - stream_->avail_in);
    out.append(output.data(), zlib_step - stream_->avail_out);
  } while (stream_->avail_out == 0);
}

}  // namespace tipstaff::content
