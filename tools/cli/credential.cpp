// credential set, list and rm: the passwords that the browser guard fills in.
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "kernel/render/json.hpp"
#include "kernel/secret/binding.hpp"
#include "kernel/secret/login.hpp"
#include "schemas/api.codec.hpp"
#include "tools/cli/access.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/secret_value.hpp"

namespace tipstaff::cli {
namespace {

struct CredentialOptions {
  api::LoginSetting login;
  /// Caught only to be refused without being printed.
  std::vector<std::string> strays;
  bool json = false;
};

/// The daemon checks it too, but only after the password has been typed.
Result<void> check_credential(const CredentialOptions& options) {
  if (!options.strays.empty()) return failure(std::string{not_in_arguments});
  if (const auto site = secret::parse_site(options.login.site); !site) return failure(site.error());
  for (const std::string& text : options.login.aliases) {
    if (const auto alias = secret::parse_site(text); !alias) return failure(alias.error());
  }
  return secret::check_username(options.login.username);
}

Result<std::vector<api::SecretInfo>> stored_credentials(rpc::Person& person) {
  auto all = person.secrets();
  if (!all) return failure(all.error());
  std::erase_if(*all, [](const api::SecretInfo& secret) { return !secret.login; });
  return *all;
}

Result<int> run_credential_set(const CredentialOptions& options) {
  const api::LoginSetting& login = options.login;
  auto person = check_credential(options).and_then(as_person);
  if (!person) return failure(person.error());

  const auto password = read_secret_value("Password of " + login.username);
  if (!password) return failure(password.error());
  if (const auto set = person->set_secret({.login = login}, *password); !set) {
    return failure(set.error());
  }
  fmt::print("Stored the password of {} at {}.\n", login.username,
             secret::to_string(secret::parse_site(login.site).value()));
  return 0;
}

Result<int> run_credential_list(bool json) {
  const auto all =
      as_person().and_then([](rpc::Person person) { return stored_credentials(person); });
  if (!all) return failure(all.error());

  std::vector<std::string> entries;
  for (const api::SecretInfo& secret : *all) {
    const api::LoginSetting& login = *secret.login;
    const std::string aliases = fmt::format(", also at {}", fmt::join(login.aliases, ", "));
    entries.push_back(json ? render::json_as<wire::api::LoginSetting>(login, wire::write)
                           : fmt::format("{}  {}{}, set {} ago\n", styled(Style::bold, login.site),
                                         login.username, login.aliases.empty() ? "" : aliases,
                                         time_since(secret.set)));
  }
  if (json) {
    print_json_array(entries);
  } else if (entries.empty()) {
    fmt::print(
        "No credential is stored. Add one with `tipstaff credential set SITE --user NAME`.\n");
  } else {
    fmt::print("{}", fmt::join(entries, ""));
  }
  return 0;
}

Result<int> run_credential_remove(const api::LoginSetting& wanted) {
  const auto site = secret::parse_site(wanted.site).map([](const BoundHost& bound) {
    return secret::to_string(bound);
  });
  if (!site) return failure(site.error());
  auto person = as_person();
  if (!person) return failure(person.error());
  auto found = stored_credentials(*person);
  if (!found) return failure(found.error());

  std::erase_if(*found, [&](const api::SecretInfo& secret) {
    return secret.login->site != *site ||
           (!wanted.username.empty() && secret.login->username != wanted.username);
  });
  if (found->empty()) return failure("there is no such credential. See: tipstaff credential list");
  if (found->size() > 1) return failure(*site + " has several credentials; choose one with --user");

  const api::SecretInfo& secret = found->front();
  if (const auto removed = person->remove_secret(secret.name.text); !removed) {
    return failure(removed.error());
  }
  fmt::print("Removed the password of {} at {}.\n", secret.login->username, *site);
  return 0;
}

}  // namespace

void add_credential_commands(CLI::App& app) {
  const auto options = std::make_shared<CredentialOptions>();
  api::LoginSetting& login = options->login;
  CLI::App& group = *app.add_subcommand("credential", "Keep passwords for the guarded browser");
  group.require_subcommand(1);

  CLI::App& set = *group.add_subcommand("set", "Store or replace one, from standard input");
  set.add_option("SITE", login.site, "DOMAIN[:PORT], which covers its subdomains")->required();
  set.add_option("strays", options->strays)->group("");
  set.add_option("--user,--username", login.username, "The username")->required();
  set.add_option("--alias", login.aliases, "Another domain of the same site")
      ->allow_extra_args(false);
  on_run(set, [options] { return run_credential_set(*options); });

  CLI::App& list = *group.add_subcommand("list", "List sites and usernames");
  list.add_flag("--json", options->json, "Print a JSON array");
  on_run(list, [options] { return run_credential_list(options->json); });

  CLI::App& remove = *group.add_subcommand("rm", "Erase one");
  remove.add_option("SITE", login.site, "Its site")->required();
  remove.add_option("--user,--username", login.username, "Needed where the site has several");
  on_run(remove, [options] { return run_credential_remove(options->login); });
}

}  // namespace tipstaff::cli
