#include "kernel/policy/sandbox.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "kernel/policy/offer.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::policy {
namespace {

Result<std::string> parse_variable_name(std::string_view text) {
  const auto in_name = [](char c) { return text::is_alphanumeric(c) || c == '_'; };
  if (!text.empty() && !text::is_digit(text.front()) && std::ranges::all_of(text, in_name)) {
    return std::string{text};
  }

  // What follows the sign may be a secret, so it is not repeated.
  if (text::has_any_of(text, "="))
    return failure("give a name without a value; values go in [sandbox.set]");
  return failure(fmt::format("{} is not the name of an environment variable", text::quote(text)));
}

Result<std::string> parse_provider_name(std::string_view text) {
  return text::parse_word(text, {"bwrap", "docker", "subprocess"}).map([text](std::size_t) {
    return std::string{text};
  });
}

Result<std::uint64_t> parse_memory(std::string_view text) {
  std::uint32_t number = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const std::string_view unit{rest, text.data() + text.size()};
  if (error != std::errc{} || (unit != "MiB" && unit != "GiB")) {
    return failure(
        fmt::format(R"({} is not a size such as "512MiB" or "4GiB")", text::quote(text)));
  }
  const std::uint64_t size = std::uint64_t{number} << (unit == "MiB" ? 20 : 30);
  if (size < 16 * mebibyte) return failure("a sandbox needs at least 16MiB");
  return size;
}

void read_resources(text::Table& table, Resources& limits) {
  limits.memory = table.value("memory", parse_memory).value_or(limits.memory);
  limits.cpus = static_cast<std::uint32_t>(table.number("cpus", 1, 4096).value_or(limits.cpus));
  limits.pids =
      static_cast<std::uint32_t>(table.number("pids", 16, 4'000'000).value_or(limits.pids));
}

void read_variables(text::Table& table, SandboxRules& rules) {
  for (const std::string_view key : table.keys()) {
    const auto value = table.text(key);
    const auto name = parse_variable_name(key);

    if (!name) {
      table.refuse(key, name.error());
    } else if (std::ranges::count(rules.env, key) + std::ranges::count(rules.secrets, key) > 0) {
      table.refuse(key, fmt::format(R"({} is also in "env" or "secrets")", key));
    } else if (value && value->text.find('\0') != std::string_view::npos) {
      table.refuse(key, "a variable's value cannot have a NUL in it");
    } else if (value) {
      rules.variables.emplace(*name, value->text);
    }
  }
}

}  // namespace

Result<std::string> parse_sandbox_path(std::string_view text) {
  const auto refuse = [text](std::string_view cause) {
    return failure(fmt::format("{} {}", text::quote(text), cause));
  };
  if (text.empty()) return refuse(R"(is not a path; the workspace is ".")");
  if (text.starts_with(' ') || text.ends_with(' ') || std::ranges::any_of(text, text::is_control)) {
    return refuse("has a stray space or control character");
  }
  if (text::has_any_of(text, "*?")) return refuse("has a wildcard; name each file or folder");
  if (text.starts_with('$') || (text.starts_with('~') && text != "~" && !text.starts_with("~/"))) {
    return refuse("would not be expanded; only ~/ is");
  }
  return std::string{text};
}

SandboxRules read_sandbox(text::Table& table) {
  SandboxRules rules{.read = table.values("read", parse_sandbox_path),
                     .write = table.values("write", parse_sandbox_path),
                     .env = table.values("env", parse_variable_name),
                     .secrets = table.values("secrets", parse_variable_name),
                     .images = table.values("images", parse_image_name)};

  auto providers = table.values("providers", parse_provider_name);
  if (table.has("providers")) rules.providers = std::move(providers);
  read_resources(table, rules.limits);

  table.table("set", [&](text::Table& variables) { read_variables(variables, rules); });

  auto private_paths = table.values("private", parse_sandbox_path);
  if (table.has("private")) rules.private_paths = std::move(private_paths);

  for (const std::string& name : rules.secrets) {
    if (std::ranges::count(rules.env, name) == 0) continue;
    table.refuse("env",
                 fmt::format("{} is a secret, and \"env\" would pass in its real value", name));
  }
  return rules;
}

}  // namespace tipstaff::policy
