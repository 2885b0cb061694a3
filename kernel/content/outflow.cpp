#include "kernel/content/outflow.hpp"

#include <algorithm>

namespace tipstaff::content {
namespace {

constexpr std::size_t longest_control_payload = 125;

}  // namespace

std::optional<Digest> Outflow::inspect(std::string_view bytes) {
  // A body need not be what its head says, so the wire is searched as well. Frames are exempt: one
  // that happens to end like the start of a canary would wait for a next that may never come.
  std::optional<Digest> found =
      wrapping_ == Wrapping::websocket ? inspect_frames(bytes) : wire_.scan(bytes);
  if (!found && (wrapping_ == Wrapping::gzip || wrapping_ == Wrapping::deflate)) {
    found = inspect_compressed(bytes);
  }
  inspected_ += bytes.size();
  return found;
}

std::optional<Digest> Outflow::inspect_content(std::string_view content,
                                               std::uint64_t wire_offset) {
  const std::optional<Digest> found = content_.scan(content);
  unwrapped_ += content.size();

  if (content_.doubtful() == 0) {
    doubt_.reset();
  } else if (!doubt_ || content_.doubtful() <= content.size()) {
    doubt_ = wire_offset;
  }
  return found;
}

std::optional<Digest> Outflow::inspect_compressed(std::string_view bytes) {
  for (;;) {
    const Result<std::string_view> content = inflater_.inflate(bytes);

    // The origin can unpack no more of it either.
    if (!content) {
      wrapping_ = Wrapping::plain;
      doubt_.reset();
    }
    if (!content || content->empty()) return std::nullopt;
    if (const auto found = inspect_content(*content, inspected_)) return found;
  }
}

std::optional<Digest> Outflow::inspect_frames(std::string_view bytes) {
  const std::uint64_t end = inspected_ + bytes.size();
  while (const std::optional<FramePart> part = frames_.next(bytes)) {
    const std::uint64_t offset = end - bytes.size() - part->payload.size();

    // It may come between the fragments of a message, so it is searched apart from them.
    if (part->kind.is_control()) {
      if (control_frame_.size() < longest_control_payload) control_frame_ += part->payload;
      if (const auto found = find_canary(control_frame_)) return found;
      if (part->ends_frame) control_frame_.clear();
      continue;
    }

    if (const auto found = inspect_content(part->payload, offset)) return found;

    // The peer may be waiting for this message. A canary that the next completes is still found.
    if (part->ends_frame && part->kind.ends_message) doubt_.reset();
  }
  return std::nullopt;
}

std::string_view Outflow::release(std::string_view bytes, bool last) {
  if (!held_.empty()) {
    joined_.swap(held_);
    bytes = joined_.append(bytes);
  }

  const std::uint64_t doubtful =
      std::max({std::uint64_t{wire_.doubtful()}, std::uint64_t{control_frame_.size()},
                inspected_ - doubt_.value_or(inspected_)});
  const std::size_t free =
      bytes.size() - (last ? 0 : std::min<std::uint64_t>(doubtful, bytes.size()));
  held_ = bytes.substr(free);
  return bytes.substr(0, free);
}

}  // namespace tipstaff::content
