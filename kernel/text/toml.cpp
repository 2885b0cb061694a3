#include "kernel/text/toml.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <array>

#include "kernel/text/printable.hpp"
#include "kernel/text/spelling.hpp"

namespace tipstaff::text {
namespace {

struct TomlProblem {
  std::uint32_t line = 0;
  std::string cause;
};

constexpr std::size_t most_problems_shown = 20;

std::uint32_t line_of(const toml::node& node) {
  return std::max<std::uint32_t>(node.source().begin.line, 1);
}

std::string kind_of(const toml::node& node) {
  if (const auto* string = node.as_string()) return "the string " + quote(string->get());
  if (const auto* integer = node.as_integer()) return fmt::format("the number {}", integer->get());
  if (const auto* boolean = node.as_boolean()) return boolean->get() ? "true" : "false";
  if (node.is_floating_point()) return "a number with a fraction";
  if (node.is_array_of_tables()) return "a list of tables";
  if (node.is_array()) return "a list";
  return node.is_table() ? "a table" : "a date or time";
}

/// The parser recurses once for each part of a dotted key, and has no limit of its own for that.
std::optional<std::uint32_t> line_of_endless_key(std::string_view document) {
  constexpr std::size_t most_parts = 1000;
  std::uint32_t line = 1;
  std::size_t parts = 0;

  // What ends the string or comment that the scan is in.
  char closer = '\0';
  for (const char c : document) {
    if (c == '\n') {
      ++line;
      parts = 0;
      closer = '\0';
    } else if (closer != '\0') {
      if (c == closer) closer = '\0';
    } else if (c == '"' || c == '\'' || c == '#') {
      closer = c == '#' ? '\n' : c;
    } else if (c == '.' && ++parts > most_parts) {
      return line;
    }
  }
  return std::nullopt;
}

/// What editors, shells and web pages do to a file, which the parser reports only as a stray byte.
std::string syntax_cause(std::string_view document, std::uint32_t number, std::string_view said) {
  if (document.starts_with("\xFF\xFE") || document.starts_with("\xFE\xFF") ||
      document.substr(0, 2).find('\0') != std::string_view::npos) {
    return "the file is UTF-16; save it as UTF-8";
  }

  std::string_view line = document;
  for (; number > 1; --number) {
    line.remove_prefix(line.find('\n') + 1);
  }
  line = line.substr(0, line.find('\n'));
  if (line.ends_with('\r')) line.remove_suffix(1);

  constexpr auto hints = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"\r", "lines end in a bare CR; save the file with LF or CRLF"},
      {"```", "remove the Markdown fence"},
      {"\u00A0", "the line has a non-breaking space"},
      {"\u201C", "the line has curly quotes; type straight ones"},
      {"\u2018", "the line has curly quotes; type straight ones"},
  });
  const auto* hint = std::ranges::find_if(
      hints, [line](const auto& one) { return line.find(one.first) != std::string_view::npos; });
  if (hint == hints.end()) return printable(said, 300);
  return fmt::format("{} ({})", hint->second, printable(said, 300));
}

std::string describe_problems(std::string_view file, std::vector<TomlProblem> problems) {
  std::ranges::stable_sort(problems, {}, &TomlProblem::line);

  const std::string name = printable(file);
  std::vector<std::string> lines;
  for (const TomlProblem& problem : problems) {
    if (lines.size() == most_problems_shown) {
      lines.push_back(fmt::format("{}:{}: and {} more from here on", name, problem.line,
                                  problems.size() - most_problems_shown));
      break;
    }
    lines.push_back(fmt::format("{}:{}: {}", name, problem.line, problem.cause));
  }
  return fmt::to_string(fmt::join(lines, "\n"));
}

}  // namespace

struct Table::Source {
  const toml::table* table = nullptr;
  /// Dotted, and empty at the top.
  std::string name;
  bool repeated = false;
  std::vector<TomlProblem>* problems = nullptr;
  /// Keys from the program's text or the document's, both of which outlive the reading.
  std::vector<std::string_view> known;

  const toml::node* ask(std::string_view key) {
    known.push_back(key);
    return table->get(key);
  }

  [[nodiscard]] std::string name_of(std::string_view key) const {
    return name.empty() ? printable(key, 120) : fmt::format("{}.{}", name, printable(key, 120));
  }

  [[nodiscard]] std::string header() const {
    return repeated ? fmt::format("[[{}]]", name) : fmt::format("[{}]", name);
  }

  void mismatch(std::string_view key, const toml::node& node, std::string_view wanted) const {
    problems->push_back({line_of(node), fmt::format("{}: expected {}, not {}", name_of(key), wanted,
                                                    kind_of(node))});
  }

  const toml::array* ask_list(std::string_view key) {
    const toml::node* node = ask(key);
    if (node == nullptr) return nullptr;
    if (!node->is_array()) mismatch(key, *node, "a list in square brackets");
    return node->as_array();
  }

  [[nodiscard]] std::optional<Text> as_text(std::string_view key, const toml::node& node) const {
    if (const auto* string = node.as_string()) return Text{string->get(), line_of(node)};
    mismatch(key, node, "a string in quotes");
    return std::nullopt;
  }

  [[nodiscard]] std::optional<std::int64_t> as_number(std::string_view key, const toml::node& node,
                                                      std::int64_t least, std::int64_t most) const {
    const auto* integer = node.as_integer();
    if (integer != nullptr && integer->get() >= least && integer->get() <= most) {
      return integer->get();
    }
    mismatch(key, node, fmt::format("a whole number from {} to {}", least, most));
    return std::nullopt;
  }

  [[nodiscard]] std::string unknown(std::string_view key) const {
    const std::string place = name.empty() ? "" : " in " + header();
    std::string cause = fmt::format("unknown key {}{}", quote(key), place);
    if (known.empty()) return cause;

    const Nearest guess = nearest(key, known);
    if (guess.edits <= 2) return fmt::format("{}; did you mean \"{}\"?", cause, guess.word);
    return fmt::format("{}; the nearest is \"{}\", of {}", cause, guess.word,
                       fmt::join(known, ", "));
  }

  void read(const Reader& reader) {
    Table view{*this};
    reader(view);

    std::ranges::sort(known);
    known.erase(std::unique(known.begin(), known.end()), known.end());
    for (const auto& [key, node] : *table) {
      if (std::ranges::binary_search(known, key.str())) continue;
      problems->push_back({key.source().begin.line, unknown(key.str())});
    }
  }

  void read_child(std::string_view key, const toml::table& child, bool of_list,
                  const Reader& reader) const {
    Source source{.table = &child, .name = name_of(key), .repeated = of_list, .problems = problems};
    source.read(reader);
  }
};

std::optional<bool> Table::flag(std::string_view key) {
  const toml::node* node = source_->ask(key);
  if (node == nullptr) return std::nullopt;
  if (!node->is_boolean()) source_->mismatch(key, *node, "true or false, without quotes");
  return node->value_exact<bool>();
}

std::optional<std::int64_t> Table::number(std::string_view key, std::int64_t least,
                                          std::int64_t most) {
  const toml::node* node = source_->ask(key);
  if (node == nullptr) return std::nullopt;
  return source_->as_number(key, *node, least, most);
}

std::vector<std::int64_t> Table::numbers(std::string_view key, std::int64_t least,
                                         std::int64_t most) {
  std::vector<std::int64_t> all;
  const toml::array* list = source_->ask_list(key);
  if (list == nullptr) return all;

  for (const toml::node& node : *list) {
    if (const auto one = source_->as_number(key, node, least, most)) all.push_back(*one);
  }
  return all;
}

std::optional<Table::Text> Table::text(std::string_view key) {
  const toml::node* node = source_->ask(key);
  if (node == nullptr) return std::nullopt;
  return source_->as_text(key, *node);
}

std::vector<Table::Text> Table::texts(std::string_view key) {
  std::vector<Text> all;
  const toml::array* list = source_->ask_list(key);
  if (list == nullptr) return all;

  for (const toml::node& node : *list) {
    if (const auto one = source_->as_text(key, node)) all.push_back(*one);
  }
  return all;
}

void Table::table(std::string_view key, const Reader& read) {
  const toml::node* node = source_->ask(key);
  if (node == nullptr) return;

  if (const auto* child = node->as_table()) {
    source_->read_child(key, *child, false, read);
  } else {
    source_->mismatch(key, *node, fmt::format("a table headed [{}]", source_->name_of(key)));
  }
}

void Table::tables(std::string_view key, const Reader& read) {
  const toml::node* node = source_->ask(key);
  if (node == nullptr) return;

  const std::string wanted = fmt::format("tables headed [[{}]]", source_->name_of(key));
  const toml::array* list = node->as_array();
  if (list == nullptr) {
    source_->mismatch(key, *node, wanted);
    return;
  }

  for (const toml::node& element : *list) {
    if (const auto* child = element.as_table()) {
      source_->read_child(key, *child, true, read);
    } else {
      source_->mismatch(key, element, wanted);
    }
  }
}

std::vector<std::string_view> Table::keys() const {
  std::vector<std::string_view> all;
  for (const auto& [key, node] : *source_->table) {
    all.push_back(key.str());
  }
  return all;
}

bool Table::has(std::string_view key) const {
  return source_->table->contains(key);
}

bool Table::has_list(std::string_view key) const {
  return (*source_->table)[key].is_array();
}

bool Table::has_table(std::string_view key) const {
  return (*source_->table)[key].is_table();
}

bool Table::has_empty_list(std::string_view key) const {
  const toml::array* list = (*source_->table)[key].as_array();
  return list != nullptr && list->empty();
}

std::uint32_t Table::line() const {
  return line_of(*source_->table);
}

std::uint32_t Table::line(std::string_view key) const {
  const toml::node* node = source_->table->get(key);
  return node == nullptr ? line() : line_of(*node);
}

void Table::refuse(std::string_view key, std::string cause) {
  source_->known.push_back(key);
  source_->problems->push_back({line(key), std::move(cause)});
}

void Table::require(std::string_view key, std::string_view example) {
  if (has(key)) return;
  refuse(key,
         fmt::format("this {} needs \"{}\", as in {} = {}", source_->header(), key, key, example));
}

void Table::refuse_value(std::string_view key, std::uint32_t line, std::string_view cause) {
  source_->problems->push_back({line, fmt::format("{}: {}", source_->name_of(key), cause)});
}

Result<void> read_toml(std::string_view file, std::string_view document,
                       const Table::Reader& read) {
  if (const auto line = line_of_endless_key(document)) {
    return failure(describe_problems(file, {{*line, "a key is nested too deeply"}}));
  }

  std::vector<TomlProblem> problems;
  try {
    const toml::table top = toml::parse(document);
    Table::Source source{.table = &top, .problems = &problems};
    source.read(read);
  } catch (const toml::parse_error& error) {
    const auto line = std::max<std::uint32_t>(error.source().begin.line, 1);
    problems.push_back(
        {line, "not valid TOML: " + syntax_cause(document, line, error.description())});
  }

  if (problems.empty()) return {};
  return failure(describe_problems(file, std::move(problems)));
}

Result<std::size_t> parse_word(std::string_view text, const std::vector<std::string_view>& words) {
  const auto found = std::ranges::find(words, text);
  if (found != words.end()) return static_cast<std::size_t>(found - words.begin());
  return failure(fmt::format("{} is not one of \"{}\"", quote(text), fmt::join(words, "\", \"")));
}

}  // namespace tipstaff::text
