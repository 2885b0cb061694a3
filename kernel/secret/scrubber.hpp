// Turning secrets in a response back into their placeholders.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/content/compression.hpp"
#include "kernel/content/websocket.hpp"
#include "kernel/secret/replacer.hpp"

namespace tipstaff::secret {

/// The value as it is, in hexadecimal, and in both kinds of base64 at each alignment.
std::vector<Substitution> disguises_of(std::string_view value, std::string_view placeholder);

/// For the heads and the body of one response.
class Scrubber {
 public:
  /// Its words are replaced after those of the tables before it. One may be added at any time.
  void add(std::shared_ptr<const Substitutions> table);

  /// For a text that is whole, such as a header. Not in the middle of a body.
  void scrub_text(std::string& text);

  /// The body leaves in the wrapping that it came in.
  void begin_body(content::Wrapping wrapping);

  /// What it returns is good until the next call, and for as long as `bytes` is. After a failure
  /// nothing more may be delivered.
  Result<std::string_view> scrub_body(std::string_view bytes, bool last);

  /// So far, in heads and in the body.
  [[nodiscard]] std::uint64_t replacements() const;

  /// How much content has been unwrapped, which can be a thousand times what came in.
  [[nodiscard]] std::uint64_t effort() const { return unwrapped_; }

 private:
  using Stages = std::vector<Replacer>;

  Result<void> scrub_compressed(std::string_view bytes, bool last);
  Result<void> scrub_frames(std::string_view bytes);
  Result<void> scrub_control(const content::FramePart& part);
  void scrub_message(const content::FramePart& part);

  std::vector<std::shared_ptr<const Substitutions>> tables_;
  Stages stages_;
  content::Wrapping wrapping_ = content::Wrapping::plain;
  std::uint64_t unwrapped_ = 0;
  std::string wrapped_;

  content::Inflater inflater_;
  std::optional<content::Deflater> deflater_;

  content::FrameReader frames_;
  std::string control_;
  /// The scrubbed part of a message that has not been sent, and the opcode to send it under.
  std::string message_;
  std::uint8_t opcode_ = 0;
  bool in_frame_ = false;
};

}  // namespace tipstaff::secret
