#include "kernel/plugin/manifest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/json/serialize.hpp>
#include <boost/json/stream_parser.hpp>
#include <optional>

#include "kernel/action/canonical_json.hpp"
#include "kernel/secret/binding.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"
#include "kernel/text/safe_path.hpp"
#include "kernel/text/spelling.hpp"
#include "kernel/text/toml.hpp"
#include "kernel/text/utf8.hpp"

namespace tipstaff::plugin {
namespace {

namespace json = boost::json;

constexpr std::size_t largest_manifest = 256 * kibibyte;
constexpr std::size_t longest_plugin_word = 64;
constexpr std::size_t longest_description = 2000;
constexpr std::size_t longest_manifest_list = 256;
constexpr std::array<std::string_view, 3> filesystem_words{"none", "read", "write"};

/// One object of the manifest. Reading goes on after a problem, to find the others.
class Fields {
 public:
  Fields(const json::value& value, std::string path, std::vector<std::string>& problems,
         std::initializer_list<std::string_view> known)
      : object_{value.if_object()}, path_{std::move(path)}, problems_{&problems} {
    if (object_ == nullptr) {
      refuse("", "must be an object");
      return;
    }
    for (const auto& member : *object_) {
      const std::string_view key = member.key();
      if (std::ranges::count(known, key) > 0) continue;
      const text::Nearest guess = text::nearest(key, known);
      refuse(text::printable(key, longest_plugin_word),
             guess.edits <= 2 ? fmt::format("unknown key; did you mean \"{}\"?", guess.word)
                              : fmt::format("unknown key; there are {}", fmt::join(known, ", ")));
    }
  }

  [[nodiscard]] const json::value* find(std::string_view key) const {
    return object_ == nullptr ? nullptr : object_->if_contains(key);
  }

  void require(std::initializer_list<std::string_view> keys) {
    for (const std::string_view key : keys) {
      if (object_ != nullptr && find(key) == nullptr) refuse(key, "is missing");
    }
  }

  template <class Value>
  Value value(std::string_view key, Result<Value> (*parse)(std::string_view)) {
    const json::value* written = find(key);
    return written == nullptr ? Value{} : parsed(key, *written, parse).value_or(Value{});
  }

  template <class Value>
  std::vector<Value> values(std::string_view key, Result<Value> (*parse)(std::string_view)) {
    std::vector<Value> all;
    for (const json::value& written : list(key)) {
      const std::optional<Value> one = parsed(key, written, parse);
      if (one && std::ranges::count(all, *one) == 0) all.push_back(*one);
    }
    return all;
  }

  std::span<const json::value> list(std::string_view key) {
    const json::value* written = find(key);
    if (written == nullptr) return {};

    const json::array* items = written->if_array();
    if (items != nullptr && items->size() <= longest_manifest_list)
      return {items->data(), items->size()};
    refuse(key, fmt::format("must be a list, of {} at most", longest_manifest_list));
    return {};
  }

  void refuse(std::string_view key, std::string_view cause) {
    const std::string place = path_ + (path_.empty() || key.empty() ? "" : ".") + std::string{key};
    problems_->push_back(
        fmt::format("{}: {}{}{}", manifest_file, place, place.empty() ? "" : ": ", cause));
  }

 private:
  template <class Value>
  std::optional<Value> parsed(std::string_view key, const json::value& written,
                              Result<Value> (*parse)(std::string_view)) {
    Result<Value> result = failure("takes text in double quotes");
    if (written.is_string()) result = parse(written.get_string().subview());
    if (result) return std::move(*result);
    refuse(key, result.error());
    return std::nullopt;
  }

  const json::object* object_;
  std::string path_;
  std::vector<std::string>* problems_;
};

bool is_word_of(std::string_view text, std::string_view marks) {
  const auto allowed = [&](char c) {
    return text::is_alphanumeric(c) || text::has_any_of({&c, 1}, marks);
  };
  return !text.empty() && text.size() <= longest_plugin_word &&
         text::is_alphanumeric(text.front()) && std::ranges::all_of(text, allowed);
}

// It names a folder, and the part of a tool's name before the dot.
Result<std::string> parse_plugin_name(std::string_view text) {
  if (is_word_of(text, "-") && text::lower_case(text) == text) return std::string{text};
  return failure(fmt::format("{} is not 1 to {} lower-case letters, digits or '-'",
                             text::quote(text), longest_plugin_word));
}

Result<std::string> parse_own_tool_name(std::string_view text) {
  if (is_word_of(text, "_-")) return std::string{text};
  return failure(fmt::format("{} is not 1 to {} letters, digits, '_' or '-'", text::quote(text),
                             longest_plugin_word));
}

Result<std::string> parse_plugin_version(std::string_view text) {
  if (is_word_of(text, ".+-")) return std::string{text};
  return failure(fmt::format(R"({} is not one version, such as "1.0.0")", text::quote(text)));
}

// A model reads it, so it may hold nothing that the person who installs it cannot see.
Result<std::string> parse_visible(std::string_view text) {
  // Breaks and spaces, and the two characters that join emoji.
  constexpr std::u32string_view harmless = U"\n\t\u00A0\u200D\uFE0F";

  for (std::string_view rest = text; !rest.empty();) {
    const auto [code, size] = text::first_character(rest).value_or(text::Character{.size = 1});
    const std::string shown = text::printable(rest.substr(0, size));
    if (shown != rest.substr(0, size) && harmless.find(code) == std::u32string_view::npos) {
      return failure(fmt::format("has {}; use only visible characters", shown));
    }
    rest.remove_prefix(size);
  }
  return std::string{text};
}

Result<std::string> parse_description(std::string_view text) {
  if (text.size() > longest_description) {
    return failure(fmt::format("is over {} bytes", longest_description));
  }
  return parse_visible(text);
}

Result<std::string> parse_main(std::string_view text) {
  if (text::has_any_of(text, "*?")) return failure(text::quote(text) + " has a wildcard");
  return text::safe_path(text);
}

Result<net::Endpoint> parse_declared_endpoint(std::string_view text) {
  if (text::has_any_of(text, "*")) {
    return failure(text::quote(text) + " has a wildcard; name each host and port");
  }
  if (text::has_any_of(text, "/") || !text::has_any_of(text, ":")) {
    return failure(text::quote(text) +
                   R"( is not a host and a port, such as "api.example.com:443")");
  }
  return net::parse_endpoint(text, std::nullopt);
}

Result<Filesystem> parse_workspace_access(std::string_view text) {
  return text::one_of<Filesystem>({filesystem_words.begin(), filesystem_words.end()})(text);
}

Result<std::string> parse_provider_kind(std::string_view text) {
  if (text == "tool" || text == "tools") return std::string{text};
  return failure(text::quote(text) + R"( providers are built in; a plugin's kind is "tools")");
}

void read_capabilities(const json::value& value, Manifest& manifest,
                       std::vector<std::string>& problems) {
  Fields fields{value, "capabilities", problems, {"network", "filesystem", "credentials"}};
  manifest.network = fields.values("network", parse_declared_endpoint);
  manifest.filesystem = fields.value("filesystem", parse_workspace_access);
  manifest.credentials = fields.values("credentials", secret::parse_name);
}

void read_provider(const json::value& value, std::vector<std::string>& problems) {
  Fields fields{value, "ax_provider", problems, {"kind", "name"}};
  fields.require({"kind", "name"});
  fields.value("kind", parse_provider_kind);
  fields.value("name", parse_own_tool_name);
}

void read_own_tool(const json::value& value, Manifest& manifest,
                   std::vector<std::string>& problems) {
  Fields fields{value,
                fmt::format("tools[{}]", manifest.tools.size()),
                problems,
                {"name", "description", "input_schema"}};
  fields.require({"name", "description"});
  Tool tool{.name = manifest.name + "." + fields.value("name", parse_own_tool_name),
            .description = fields.value("description", parse_description),
            .input_schema = R"({"type":"object"})"};

  if (const json::value* schema = fields.find("input_schema")) {
    if (!schema->is_object()) fields.refuse("input_schema", "must be an object");
    tool.input_schema = json::serialize(*schema);
    if (const auto visible = parse_visible(tool.input_schema); !visible) {
      fields.refuse("input_schema", visible.error());
    }
  }
  if (!tool.name.ends_with('.') && std::ranges::count(manifest.tools, tool.name, &Tool::name) > 0) {
    fields.refuse("name", "is that of an earlier tool");
  }
  manifest.tools.push_back(std::move(tool));
}

Result<json::value> read_manifest_json(std::string_view text) {
  if (text.size() > largest_manifest) {
    return failure(fmt::format("{}: it is over {} bytes", manifest_file, largest_manifest));
  }

  json::stream_parser parser;
  json::error_code error;
  const std::size_t read = parser.write(text.data(), text.size(), error);
  if (!error) parser.finish(error);
  if (error) {
    return failure(fmt::format("{}:{}: not JSON in UTF-8: {}", manifest_file,
                               1 + std::ranges::count(text.substr(0, read), '\n'),
                               error.message()));
  }

  // Of two members with one key, a person reads the first and a parser keeps the last.
  if (const auto strict = canonical_json(text); !strict) {
    return failure(fmt::format("{}: {}", manifest_file, strict.error()));
  }
  return parser.release();
}

}  // namespace

Result<Manifest> parse_manifest(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  const Result<json::value> document = read_manifest_json(text);
  if (!document) return failure(document.error());

  std::vector<std::string> problems;
  Fields top{*document,
             "",
             problems,
             {"name", "version", "description", "main", "capabilities", "tools", "ax_provider"}};
  top.require({"name", "version", "main", "capabilities", "tools"});
  Manifest manifest{.name = top.value("name", parse_plugin_name),
                    .version = top.value("version", parse_plugin_version),
                    .description = top.value("description", parse_description),
                    .main = top.value("main", parse_main)};

  if (const auto* wanted = top.find("capabilities")) read_capabilities(*wanted, manifest, problems);
  if (const auto* provider = top.find("ax_provider")) read_provider(*provider, problems);
  for (const json::value& tool : top.list("tools")) {
    read_own_tool(tool, manifest, problems);
  }
  if (problems.empty() && manifest.tools.empty()) top.refuse("tools", "name at least one");

  if (problems.empty()) return manifest;
  return failure(fmt::format("{}", fmt::join(problems, "\n")));
}

std::string_view word_for(Filesystem filesystem) {
  return filesystem_words.at(static_cast<std::size_t>(filesystem));
}

}  // namespace tipstaff::plugin
