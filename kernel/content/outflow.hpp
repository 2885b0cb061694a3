#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "kernel/content/canary.hpp"
#include "kernel/content/compression.hpp"
#include "kernel/content/websocket.hpp"

namespace tipstaff::content {

/// Searches a body on its way out for canaries, and keeps back what may be the start of one. The
/// bytes that it lets go are the ones that came in.
class Outflow {
 public:
  explicit Outflow(Wrapping wrapping = Wrapping::plain) : wrapping_{wrapping} {}

  /// Takes the next bytes. Once it has found a canary, nothing more may be released.
  std::optional<Digest> inspect(std::string_view bytes);

  /// Takes all that was inspected since the last call. Returns what may be sent, good until the
  /// next call and for as long as `bytes` is.
  std::string_view release(std::string_view bytes, bool last);

  [[nodiscard]] std::size_t held() const { return held_.size(); }

  /// How much content has been unwrapped, which can be a thousand times what came in.
  [[nodiscard]] std::uint64_t effort() const { return unwrapped_; }

 private:
  std::optional<Digest> inspect_compressed(std::string_view bytes);
  std::optional<Digest> inspect_frames(std::string_view bytes);
  std::optional<Digest> inspect_content(std::string_view content, std::uint64_t wire_offset);

  Wrapping wrapping_;
  CanaryScanner wire_;
  CanaryScanner content_;
  Inflater inflater_;
  FrameReader frames_;
  std::string control_frame_;

  std::uint64_t inspected_ = 0;
  std::uint64_t unwrapped_ = 0;
  /// On the wire, where the bytes begin that carry what `content_` is in doubt about.
  std::optional<std::uint64_t> doubt_;
  std::string held_;
  std::string joined_;
};

}  // namespace tipstaff::content
