// The input is a way to cut, then what the engine sends.
#include <fcntl.h>

#include <array>

#include "adapters/docker/streams.hpp"
#include "adapters/http/wire_reader.hpp"
#include "tests/fuzz/targets.hpp"

namespace tipstaff::fuzz {
namespace {

/// Standard output and standard error.
using Printed = std::array<std::string, 2>;

Printed read_from_engine(std::string_view early, const std::vector<std::string_view>& later,
                         bool terminal) {
  std::array<int, 2> ends{};
  require(::pipe2(ends.data(), O_NONBLOCK | O_CLOEXEC) == 0, "there is a pipe to test with");
  const os::Fd engine{ends[1]};
  docker::Streams streams{os::Fd{ends[0]}, std::string{early}, terminal};

  Printed printed;
  const auto drain = [&] {
    while (const auto more = streams.read()) {
      printed[0] += more->output;
      printed[1] += more->errors;
    }
  };
  drain();
  for (const std::string_view piece : later) {
    require(::write(engine.get(), piece.data(), piece.size()) > 0, "the pipe takes a piece");
    drain();
  }
  return printed;
}

}  // namespace

void docker_stream(std::string_view input) {
  Choices choices{input};
  const std::uint8_t way = choices.byte();
  const std::string_view bytes = choices.rest();

  require(read_from_engine({}, cut(bytes, way), false) == read_from_engine(bytes, {}, false),
          "the result is the same wherever the stream is cut");
  require(read_from_engine(bytes, {}, true) == Printed{std::string{bytes}, ""},
          "a terminal's bytes are all output");

  Printed meant;
  std::string framed;
  while (!choices.rest().empty()) {
    const std::uint8_t choice = choices.byte();
    const std::string_view content = choices.bytes(choice / 2);
    meant.at(choice % 2) += content;
    framed += {static_cast<char>(STDOUT_FILENO + choice % 2), 0, 0, 0};
    http::write_number(framed, static_cast<std::uint32_t>(content.size()), 4);
    framed += content;
  }
  Choices sent{framed};
  const std::string_view early = sent.bytes(way);
  require(read_from_engine(early, cut(sent.rest(), way), false) == meant,
          "each stream gets what its frames held");
}

}  // namespace tipstaff::fuzz
