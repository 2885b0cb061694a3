// Plays the scenario files beside this one. README.md describes them.
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "tests/scenarios/commands.hpp"
#include "tests/scenarios/trace.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::test {
namespace {

struct Paragraph {
  std::size_t line = 0;
  std::vector<std::string> commands;
  /// Empty for a paragraph that only sets the stage.
  std::optional<std::string> expected;
};

std::vector<Paragraph> read_paragraphs(const std::filesystem::path& path) {
  std::vector<Paragraph> paragraphs{{.line = 1}};
  std::ifstream file{path};
  std::size_t number = 0;
  for (std::string line; std::getline(file, line);) {
    ++number;
    Paragraph& last = paragraphs.back();
    if (line.empty()) {
      paragraphs.push_back({.line = number + 1});
    } else if (last.expected) {
      *last.expected += line + "\n";
    } else if (line == "----") {
      last.expected = "";
    } else {
      last.commands.push_back(line);
    }
  }
  return paragraphs;
}

void play(Stage& stage, const std::vector<std::string>& lines) {
  for (auto line = lines.begin(); line != lines.end();) {
    const std::string& command = *line++;
    std::string block;
    for (; line != lines.end() && line->starts_with("  "); ++line)
      block += line->substr(2) + "\n";

    if (command.starts_with("== ")) {
      stage.restart();
      stage = {};
    } else if (!command.starts_with('#')) {
      run_command(stage, command, block);
    }
  }
}

/// Returns the kinds of input and event whose outcome the file checks.
std::set<std::string> check_file(const std::filesystem::path& path) {
  const bool rewrite = std::getenv("TIPSTAFF_REWRITE") != nullptr;
  std::set<std::string> kinds;
  std::string rewritten;
  Stage stage;
  for (const Paragraph& paragraph : read_paragraphs(path)) {
    INFO(path.string() << ":" << paragraph.line);
    play(stage, paragraph.commands);
    const std::vector<Record> records = stage.take_records();

    if (!rewritten.empty()) rewritten += "\n";
    for (const std::string& line : paragraph.commands)
      rewritten += line + "\n";
    if (!paragraph.expected) continue;

    const std::string actual = trace(records);
    rewritten += "----\n" + actual;
    if (!rewrite) CHECK(actual == *paragraph.expected);
    for (const Record& record : records)
      kinds.merge(kinds_in(record));
  }

  // Recovery re-derives every record from its encoding, and throws if one differs.
  stage.restart();
  if (rewrite) std::ofstream{path} << rewritten;
  return kinds;
}

}  // namespace

TEST_CASE("the scenarios play as written, and between them check every input and event") {
  std::set<std::string> unchecked = all_kinds();
  for (const auto& entry : std::filesystem::directory_iterator{"tests/scenarios"}) {
    if (entry.path().extension() != ".txt") continue;
    for (const std::string& kind : check_file(entry.path()))
      unchecked.erase(kind);
  }
  CAPTURE(unchecked);
  CHECK(unchecked.empty());
}

}  // namespace tipstaff::test
