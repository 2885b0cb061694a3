#include "adapters/http/body_decoder.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "adapters/http/head_parser.hpp"
#include "kernel/base/limits.hpp"

namespace tipstaff::http {
namespace {

constexpr std::size_t longest_chunk_line = 4 * kibibyte;
constexpr std::size_t longest_trailers = 32 * kibibyte;

/// Extensions belong to one hop, so they are checked and dropped.
bool is_chunk_extension(std::string_view text) {
  const std::size_t start = text.find_first_not_of(" \t");
  if (start == std::string_view::npos) return true;
  return text[start] == ';' && text.find('\r') == std::string_view::npos;
}

}  // namespace

BodyDecoder::BodyDecoder(Framing framing) : kind_{framing.kind}, left_{framing.length} {
  if (!framing.has_body()) expecting_ = Part::nothing;
  if (kind_ == Framing::Kind::chunked) expecting_ = Part::chunk_size;
}

Result<std::string_view> BodyDecoder::decode(std::string_view& input) {
  while (!done()) {
    if (expecting_ == Part::bytes) return take_bytes(input);

    const Result<bool> taken = expecting_ == Part::chunk_size  ? take_chunk_size(input)
                               : expecting_ == Part::chunk_end ? take_chunk_end(input)
                                                               : take_trailers(input);
    if (!taken) return failure(taken.error());
    if (!*taken) break;
  }
  return std::string_view{};
}

bool BodyDecoder::close() {
  if (kind_ == Framing::Kind::until_close) expecting_ = Part::nothing;
  return done();
}

std::string_view BodyDecoder::take_bytes(std::string_view& input) {
  if (kind_ == Framing::Kind::until_close) return std::exchange(input, {});

  const std::string_view bytes = input.substr(0, std::min<std::uint64_t>(left_, input.size()));
  input.remove_prefix(bytes.size());
  left_ -= bytes.size();
  if (left_ == 0) expecting_ = kind_ == Framing::Kind::chunked ? Part::chunk_end : Part::nothing;
  return bytes;
}

Result<bool> BodyDecoder::take_chunk_size(std::string_view& input) {
  const std::size_t end = input.substr(0, longest_chunk_line).find('\n');
  if (end == std::string_view::npos) {
    if (input.size() >= longest_chunk_line) return failure("a chunk's size line is too long");
    return false;
  }
  if (end == 0 || input[end - 1] != '\r') return failure("a chunk's size does not end in CRLF");

  const char* const line_end = input.data() + end - 1;
  const auto [rest, error] = std::from_chars(input.data(), line_end, left_, 16);
  if (error != std::errc{} || !is_chunk_extension({rest, line_end})) {
    return failure("a chunk's size is not a hexadecimal number");
  }

  input.remove_prefix(end + 1);
  expecting_ = left_ == 0 ? Part::trailers : Part::bytes;
  return true;
}

Result<bool> BodyDecoder::take_chunk_end(std::string_view& input) {
  if (input.size() < 2) return false;
  if (!input.starts_with("\r\n")) return failure("a chunk is longer than its size");

  input.remove_prefix(2);
  expecting_ = Part::chunk_size;
  return true;
}

Result<bool> BodyDecoder::take_trailers(std::string_view& input) {
  if (input.starts_with('\n')) return failure("the last chunk does not end in CRLF");

  const std::optional<std::size_t> size =
      input.starts_with("\r\n") ? 2 : head_size(input.substr(0, longest_trailers));
  if (!size) {
    if (input.size() >= longest_trailers) return failure("the trailers are too long");
    return false;
  }

  if (*size > 2) {
    Result<Fields> trailers = parse_trailers(input.substr(0, *size));
    if (!trailers) return failure("the trailers are not valid: " + trailers.error());
    trailers_ = std::move(*trailers);
  }
  input.remove_prefix(*size);
  expecting_ = Part::nothing;
  return true;
}

}  // namespace tipstaff::http
