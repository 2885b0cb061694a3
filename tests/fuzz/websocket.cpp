// The input is a way to cut, then one direction of a WebSocket.
#include "kernel/content/websocket.hpp"

#include "tests/fuzz/targets.hpp"

namespace tipstaff::fuzz {
namespace {

struct SeenFrame {
  std::uint8_t opcode = 0;
  bool ends_message = false;
  std::string payload;
  bool whole = false;

  bool operator==(const SeenFrame&) const = default;
};

std::vector<SeenFrame> frames_in(const std::vector<std::string_view>& pieces) {
  content::FrameReader reader;
  std::vector<SeenFrame> frames;
  for (std::string_view piece : pieces) {
    while (const auto part = reader.next(piece)) {
      if (frames.empty() || frames.back().whole) {
        frames.push_back({part->kind.opcode, part->kind.ends_message});
      }
      frames.back().payload += part->payload;
      frames.back().whole = part->ends_frame;
    }
    require(piece.empty(), "more is asked for only when all has been taken");
  }
  return frames;
}

}  // namespace

void websocket(std::string_view input) {
  Choices choices{input};
  const std::uint8_t way = choices.byte();
  std::vector<SeenFrame> frames = frames_in({choices.rest()});
  require(frames_in(cut(choices.rest(), way)) == frames,
          "the frames are the same wherever the stream is cut");

  std::string written;
  for (SeenFrame& frame : frames) {
    content::write_frame(written, {frame.opcode, frame.ends_message}, frame.payload);
    frame.whole = true;
  }
  require(frames_in({written}) == frames, "frames are read as they were written");
}

}  // namespace tipstaff::fuzz
