// Runs each fuzz target over its corpus, without libFuzzer.
#include <filesystem>
#include <fstream>
#include <map>
#include <string>

#include "kernel/content/escapes.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::fuzz {
namespace {

/// No longer than it must be, so that AddressSanitizer sees a read past its end.
std::vector<char> corpus_input(std::string_view line) {
  std::string bytes;
  while (!line.empty()) {
    const content::Glyph glyph = content::first_glyph(line, content::Escaping::percent);
    REQUIRE(glyph.size > 0);
    bytes += static_cast<char>(glyph.code);
    line.remove_prefix(glyph.size);
  }
  return {bytes.begin(), bytes.end()};
}

TEST_CASE("every parser's properties hold for its corpus, findings included") {
  std::map<std::string, void (*)(std::string_view)> waiting{{"checkpoint", checkpoint},
                                                            {"dns", dns},
                                                            {"docker_stream", docker_stream},
                                                            {"frames", frames},
                                                            {"front_matter", front_matter},
                                                            {"full_state", full_state},
                                                            {"http_message", http_message},
                                                            {"json", json},
                                                            {"pack", pack},
                                                            {"record", record},
                                                            {"scrubber", scrubber},
                                                            {"sni", sni},
                                                            {"socks", socks},
                                                            {"url", url},
                                                            {"websocket", websocket}};

  for (const auto& file : std::filesystem::directory_iterator{"tests/fuzz/corpus"}) {
    const auto target = waiting.extract(file.path().stem().string());
    REQUIRE(!target.empty());

    std::ifstream lines{file.path()};
    std::size_t number = 0;
    for (std::string line; std::getline(lines, line);) {
      INFO(file.path().string() << ":" << ++number);
      if (line.starts_with('#')) continue;
      const std::vector<char> input = corpus_input(line);
      CHECK_NOTHROW(target.mapped()({input.data(), input.size()}));
    }
    CHECK(number > 0);
  }
  CHECK(waiting.empty());
}

}  // namespace
}  // namespace tipstaff::fuzz
