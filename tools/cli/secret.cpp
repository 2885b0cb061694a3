// secret set, list and rm.
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "kernel/render/json.hpp"
#include "kernel/secret/binding.hpp"
#include "schemas/api.codec.hpp"
#include "tools/cli/access.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/secret_value.hpp"

namespace tipstaff::cli {
namespace {

struct SecretOptions {
  api::SecretSetting setting;
  /// Caught only to be refused without being printed.
  std::vector<std::string> strays;
  bool json = false;
};

/// The daemon checks it too, but only after the value has been typed.
Result<void> check_setting(const SecretOptions& options) {
  const api::SecretSetting& setting = options.setting;
  if (!options.strays.empty()) return failure(std::string{not_in_arguments});
  if (const auto name = secret::parse_name(setting.name); !name) return failure(name.error());

  for (const std::string& text : setting.hosts) {
    if (const auto host = secret::parse_bound_host(text); !host) return failure(host.error());
  }
  for (const std::string& text : setting.places) {
    if (const auto place = secret::parse_place(text); !place) return failure(place.error());
  }
  return secret::parse_prefix(setting.prefix.value_or("")).map([](const std::string&) {});
}

Result<std::optional<api::SecretInfo>> look_up_secret(rpc::Person& person,
                                                      const std::string& name) {
  const auto all = person.secrets();
  if (!all) return failure(all.error());

  const auto found = std::ranges::find(*all, SecretName{name}, &api::SecretInfo::name);
  return found == all->end() ? std::nullopt : std::optional{*found};
}

std::string reach_of(const api::SecretInfo& secret) {
  std::vector<std::string> places{"the usual headers"};
  places.insert(places.end(), secret.places.begin(), secret.places.end());
  return fmt::format("for {}, in {}", fmt::join(secret.hosts, ", "), fmt::join(places, ", "));
}

Result<int> run_secret_set(const SecretOptions& options) {
  const std::string& name = options.setting.name;
  auto person = check_setting(options).and_then(as_person);
  if (!person) return failure(person.error());

  const auto before = look_up_secret(*person, name);
  if (!before) return failure(before.error());
  if (!*before && options.setting.hosts.empty()) {
    return failure("a new secret needs --host, to say where it may be sent");
  }

  const auto value = read_secret_value("Value of " + name);
  if (!value) return failure(value.error());
  if (const auto set = person->set_secret(options.setting, *value); !set)
    return failure(set.error());

  const std::optional<api::SecretInfo> after = look_up_secret(*person, name).value_or(std::nullopt);
  fmt::print("{} {}{}.\n", *before ? "Replaced" : "Set", name, after ? " " + reach_of(*after) : "");
  if (!*before) {
    fmt::print("A policy gives it to a sandbox with: [sandbox] secrets = [\"{}\"]\n", name);
  }
  return 0;
}

Result<int> run_secret_list(bool json) {
  auto person = as_person();
  if (!person) return failure(person.error());
  const auto all = person->secrets();
  if (!all) return failure(all.error());

  std::vector<std::string> entries;
  for (const api::SecretInfo& secret : *all) {
    if (secret.login) continue;
    entries.push_back(json ? render::json_as<wire::api::SecretInfo>(secret, wire::write)
                           : fmt::format("{}  {}\n  placeholder {}, set {} ago\n",
                                         styled(Style::bold, secret.name.text), reach_of(secret),
                                         secret.placeholder, time_since(secret.set)));
  }
  if (json) {
    print_json_array(entries);
  } else if (entries.empty()) {
    fmt::print("No secret is set. Add one with `tipstaff secret set NAME --host HOST`.\n");
  } else {
    fmt::print("{}", fmt::join(entries, ""));
  }
  return 0;
}

Result<int> run_secret_remove(const std::string& name) {
  auto person = as_person();
  if (!person) return failure(person.error());
  if (const auto removed = person->remove_secret(name); !removed) {
    const bool unknown = removed.error().code == RefusalCode::unknown;
    return failure(unknown && secret::parse_name(name)
                       ? fmt::format("there is no secret named {}. See: tipstaff secret list", name)
                       : removed.error().message);
  }

  fmt::print("Removed {}.\n", name);
  return 0;
}

}  // namespace

void add_secret_commands(CLI::App& app) {
  const auto options = std::make_shared<SecretOptions>();
  api::SecretSetting& setting = options->setting;
  CLI::App& group = *app.add_subcommand("secret", "Keep secrets that agents use but never hold");
  group.require_subcommand(1);

  CLI::App& set = *group.add_subcommand("set", "Set or replace one, from standard input");
  set.add_option("NAME", setting.name, "The variable that holds its placeholder")->required();
  set.add_option("strays", options->strays)->group("");
  set.add_option("--host", setting.hosts, "Where it may be sent: HOST[:PORT] or *.DOMAIN")
      ->allow_extra_args(false);
  set.add_option("--in", setting.places, "Beside the usual headers: header:NAME, query:KEY or body")
      ->allow_extra_args(false);
  set.add_option_function<std::string>(
      "--prefix", [options](const std::string& prefix) { options->setting.prefix = prefix; },
      "What the placeholder starts with, for clients that check");
  on_run(set, [options] { return run_secret_set(*options); });

  CLI::App& list = *group.add_subcommand("list", "List them, without their values");
  list.add_flag("--json", options->json, "Print a JSON array");
  on_run(list, [options] { return run_secret_list(options->json); });

  CLI::App& remove = *group.add_subcommand("rm", "Erase one, with its earlier values");
  remove.add_option("NAME", setting.name, "The secret")->required();
  on_run(remove, [options] { return run_secret_remove(options->setting.name); });
}

}  // namespace tipstaff::cli
