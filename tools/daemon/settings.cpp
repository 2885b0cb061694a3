#include "tools/daemon/settings.hpp"

#include <fmt/core.h>

#include <charconv>
#include <limits>
#include <map>

#include "adapters/os/files.hpp"
#include "kernel/text/printable.hpp"
#include "kernel/text/time.hpp"
#include "kernel/text/toml.hpp"
#include "tools/daemon/limit_settings.hpp"

namespace tipstaff::daemon {
namespace {

enum class Durability : std::uint8_t { normal, strict };

/// Whatever a limit lets in must fit in one message of the API, and in one record.
constexpr std::int64_t largest_size = 24 * mebibyte;
constexpr std::int64_t largest_count = 10'000'000;
constexpr std::int64_t largest_in_memory = 16384 * mebibyte;
/// A plugin's lock names each, in one record.
constexpr std::int64_t most_locked_files = 40'000;

template <class Number>
void read_number(text::Table& table, std::string_view key, Number& setting, std::int64_t least,
                 std::int64_t most) {
  if (const auto number = table.number(key, least, most)) setting = static_cast<Number>(*number);
}

void read_ports(text::Table& table, Settings& settings) {
  std::map<std::int64_t, std::string_view> owners;
  const auto read = [&](std::string_view key, auto& setting, std::int64_t least) {
    const auto port = table.number(key, least, std::numeric_limits<std::uint16_t>::max());
    if (!port) return;

    setting = static_cast<std::uint16_t>(*port);
    const auto [owner, first] = owners.try_emplace(*port, key);
    if (!first && *port != 0) {
      table.refuse(key, fmt::format("{} and {} cannot share port {}", owner->second, key, *port));
    }
  };
  read("api", settings.ports.api, 0);
  read("proxy", settings.ports.proxy, 0);
  read("console", settings.console.port, 0);
  read("metrics", settings.ports.metrics, 1);
}

void read_voucher(text::Table& table, console::Voucher& voucher) {
  table.require("identity_header", R"("X-Forwarded-User")");
  table.require("secret_sha256", R"("what sha256sum prints for the proxy's secret")");
  voucher.identity_field =
      table.value("identity_header", console::parse_identity_field).value_or("");
  voucher.secret = table.value("secret_sha256", console::parse_secret_hash).value_or(Digest{});

  if (table.has_empty_list("users")) table.refuse("users", "name a user, or leave users out");
  for (const text::Table::Text& user : table.texts("users")) {
    voucher.users.emplace_back(user.text);
  }
}

void read_console(text::Table& table, console::ConsoleOptions& options) {
  if (table.has("proxy")) table.require("origin", R"("https://tipstaff.example.com")");
  options.origin = table.value("origin", console::parse_origin);
  table.table("proxy", [&](text::Table& proxy) { read_voucher(proxy, options.voucher.emplace()); });
}

void read_limits(text::Table& table, Limits& limits) {
  read_number(table, "http_head", limits.http_head, kibibyte, mebibyte);
  read_number(table, "held_body", limits.held_body, 1, largest_size);
  read_number(table, "tool_arguments", limits.tool_arguments, 1, largest_size);
  read_number(table, "json_depth", limits.json_depth, 1, 1000);
  read_number(table, "pending_questions", limits.pending_questions, 1, largest_count);
  read_number(table, "sessions", limits.sessions, 1, largest_count);
  read_number(table, "connections", limits.connections, 1, largest_count);
  read_number(table, "agent_connections", limits.agent_connections, 1, largest_count);
  read_number(table, "agent_backlog", limits.agent_backlog, mebibyte, largest_in_memory);
  read_number(table, "package_size", limits.package_size, 1, largest_in_memory);
  read_number(table, "package_files", limits.package_files, 1, most_locked_files);
  read_number(table, "policy_size", limits.policy_size, 1, largest_size);
  read_number(table, "policy_rules", limits.policy_rules, 1, largest_count);
}

Result<std::string> parse_socket_path(std::string_view text) {
  if (text.starts_with('/')) return std::string{text};
  return failure(R"(give the socket's whole path, such as "/run/docker.sock")");
}

void read_docker(text::Table& table, DockerSettings& docker) {
  docker.socket = table.value("socket", parse_socket_path).value_or("");
  read_number(table, "warm", docker.warm, 0, 8);
  docker.warm_runs = table.flag("warm_runs").value_or(false);
}

/// Empty for "off".
Result<std::optional<std::uint64_t>> parse_bound(std::string_view written) {
  if (written == "off") return std::nullopt;

  std::uint32_t number = 0;
  const char* end = written.data() + written.size();
  const std::string_view unit{std::from_chars(written.data(), end, number).ptr, end};
  if (number == 0 || (unit != "MiB" && unit != "GiB")) {
    return failure(fmt::format(R"({} is not "off", or a size such as "512MiB" or "4GiB")",
                               text::quote(written)));
  }
  return std::uint64_t{number} << (unit == "MiB" ? 20U : 30U);
}

Result<std::optional<Duration>> parse_age(std::string_view written) {
  if (written == "off") return std::nullopt;
  return text::parse_age(written).map([](Duration age) { return std::optional{age}; });
}

Result<std::filesystem::path> parse_archive_path(std::string_view written) {
  if (!written.starts_with('/') || written.find('\0') != std::string_view::npos) {
    return failure(R"(give the folder's whole path, such as "/mnt/cold/tipstaff")");
  }
  const std::filesystem::path path{written};
  return path.has_filename() ? path : path.parent_path();
}

void read_retention(text::Table& table, store::Retention& retention) {
  retention.max_age = table.value("max_age", parse_age).value_or(retention.max_age);
  retention.max_size = table.value("max_size", parse_bound).value_or(retention.max_size);
  retention.archive = table.value("archive", parse_archive_path).value_or(retention.archive);
  retention.archive_max_size =
      table.value("archive_max_size", parse_bound).value_or(retention.archive_max_size);
}

/// An empty `url` means none.
std::optional<http::ParentProxy> read_parent(text::Table& table) {
  table.require("url", R"("http://proxy.example:3128")");
  const auto url = table.text("url");
  const auto direct = table.texts("direct");
  if (!url || url->text.empty()) return std::nullopt;

  Result<http::ParentProxy> parent = http::parse_parent(url->text);
  if (!parent) {
    table.refuse("url", parent.error());
    return std::nullopt;
  }

  for (const text::Table::Text& pattern : direct) {
    const Result<void> exempted = parent->exempt(pattern.text);
    if (!exempted) table.refuse("direct", exempted.error());
  }
  return std::move(*parent);
}

void read_settings(text::Table& top, Settings& settings) {
  const auto durability = top.value("durability", text::one_of<Durability>({"normal", "strict"}));
  settings.strict_durability = durability == Durability::strict;

  if (top.has("notify") && !top.has_list("notify")) {
    top.refuse("notify", R"(notify is a program and its arguments, such as ["notify-send"])");
  } else {
    for (const text::Table::Text& word : top.texts("notify")) {
      settings.notify.emplace_back(word.text);
    }
  }

  top.table("ports", [&](text::Table& table) { read_ports(table, settings); });
  top.table("browser", [&](text::Table& table) {
    if (const auto program = table.text("program")) settings.chromium = program->text;
  });
  top.table("console", [&](text::Table& table) { read_console(table, settings.console); });
  top.table("docker", [&](text::Table& table) { read_docker(table, settings.docker); });
  top.table("http",
            [&](text::Table& table) { settings.http = prax::read_listener_options(table); });
  top.table("injection_screen", [&](text::Table& table) {
    settings.injection_screen = content::read_screen_settings(table);
  });
  top.table("limits", [&](text::Table& table) { read_limits(table, settings.limits); });
  top.table("retention", [&](text::Table& table) { read_retention(table, settings.retention); });
  settings.parent_from_environment = !top.has("parent");
  top.table("parent", [&](text::Table& table) { settings.parent = read_parent(table); });
}

}  // namespace

Result<Settings> load_settings(const os::Home& home) {
  // A link that leads nowhere is an error, so that it cannot quietly bring back the defaults.
  Settings settings;
  std::error_code error;
  const auto status = std::filesystem::symlink_status(home.settings(), error);
  if (status.type() == std::filesystem::file_type::not_found) return settings;

  const auto document = os::read_file(home.settings(), mebibyte);
  if (!document) return failure(document.error());

  const auto read = [&](text::Table& top) { read_settings(top, settings); };
  return text::read_toml(home.settings().string(), *document, read).map([&] { return settings; });
}

Limits limits_here() {
  return os::find_home().and_then(load_settings).value_or(Settings{}).limits;
}

}  // namespace tipstaff::daemon
