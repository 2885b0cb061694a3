// The parts of the capabilities that deal with secrets. A value goes to the vault and nowhere else.
#include "actors/capabilities/secrets.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/capabilities/agent.hpp"
#include "actors/capabilities/background.hpp"
#include "actors/capabilities/logins.hpp"
#include "actors/capabilities/person.hpp"
#include "kernel/secret/binding.hpp"
#include "kernel/secret/login.hpp"
#include "kernel/secret/placeholder.hpp"

namespace tipstaff::capabilities {
namespace {

constexpr std::size_t most_hosts_or_places = 256;

template <class Value>
Result<std::vector<Value>> parse_each(const std::vector<std::string>& texts,
                                      Result<Value> (*parse)(std::string_view)) {
  if (texts.size() > most_hosts_or_places) {
    return failure(fmt::format("a secret has at most {} hosts or places", most_hosts_or_places));
  }

  std::vector<Value> values;
  for (const std::string& text : texts) {
    Result<Value> value = parse(text);
    if (!value) return failure(value.error());
    if (std::ranges::count(values, *value) == 0) values.push_back(std::move(*value));
  }
  return values;
}

/// The setting, with what it leaves out taken from the secret as it is.
Result<SecretBinding> binding_from(const api::SecretSetting& setting,
                                   const registry::Secret* present) {
  SecretBinding binding = present == nullptr ? SecretBinding{} : present->versions.front().binding;
  auto hosts = parse_each(setting.hosts, secret::parse_bound_host);
  auto places = parse_each(setting.places, secret::parse_place);
  auto prefix = secret::parse_prefix(setting.prefix.value_or(binding.prefix));
  if (!hosts) return failure(hosts.error());
  if (!places) return failure(places.error());
  if (!prefix) return failure(prefix.error());

  if (!hosts->empty() || !places->empty()) binding.places = std::move(*places);
  if (!hosts->empty()) binding.hosts = std::move(*hosts);
  if (binding.hosts.empty()) return failure("a new secret needs a host that it may be sent to");
  binding.prefix = std::move(*prefix);
  return binding;
}

api::SecretInfo info_on(const Services& services, const registry::Secret& secret) {
  const registry::SecretVersion& present = secret.versions.front();
  if (const std::optional<SiteLogin>& login = present.binding.login) {
    return {.name = secret.name, .set = present.set, .login = setting_of(*login)};
  }

  api::SecretInfo info{
      .name = secret.name,
      .placeholder = secret::placeholder_of(&secret, services.vault.mark(secret.name)),
      .set = present.set};
  for (const BoundHost& host : present.binding.hosts) {
    info.hosts.push_back(secret::to_string(host));
  }
  for (const SecretPlace& place : present.binding.places) {
    info.places.push_back(secret::to_string(place));
  }
  return info;
}

std::vector<std::string> version_ids(const World& world, const SecretName& name) {
  std::vector<std::string> ids;
  if (const registry::Secret* secret = find_secret(world, name)) {
    for (const registry::SecretVersion& version : secret->versions) {
      ids.push_back(version.id);
    }
  }
  return ids;
}

/// Submits the change, and once the log has it, erases the values that nothing names any more.
void change_secret(const Bearer& bearer, const SecretName& name, registry::Input change,
                   Then<void> then) {
  auto erase_dropped = [bearer, name, before = version_ids(bearer.world(), name),
                        then = std::move(then)](const Answer<void>& changed) {
    if (!changed) return then(changed);

    const auto erase = [bearer, before, then](const Answer<std::vector<std::string>>& after) {
      for (const std::string& id : before) {
        if (after && std::ranges::count(*after, id) == 0) bearer.services().vault.erase(id);
      }
      then({});
    };
    bearer.show<std::vector<std::string>>(
        erase, [&](const World& world) { return version_ids(world, name); });
  };
  bearer.tell(registry_stream(), std::move(change), std::move(erase_dropped));
}

void store_secret(const Bearer& bearer, const SecretName& name, const SecretBinding& binding,
                  std::string_view value, Then<void> then) {
  if (const Result<void> usable = secret::check_value(value, binding); !usable) {
    return then(refused(RefusalCode::invalid, usable.error()));
  }

  const std::string version = actors::fresh_id();
  const auto store = [&vault = bearer.services().vault, version, value = std::string{value}] {
    return vault.store(version, value).map_error([](std::string cause) {
      return Refusal{RefusalCode::unavailable, std::move(cause)};
    });
  };
  const auto record = [=, then = std::move(then)](const Answer<void>& stored) {
    if (!stored) return then(stored);
    change_secret(bearer, name, registry::SetSecret{name, version, binding}, then);
  };
  background_of(bearer.services()).run<void>({}, value.size(), store, record);
}

}  // namespace

std::vector<api::Variable> placeholders_under(const Services& services,
                                              const policy::Policy& policy) {
  std::vector<api::Variable> variables;
  for (const std::string& listed : policy.sandbox.secrets) {
    const SecretName name{listed};
    variables.push_back({listed, secret::placeholder_of(find_secret(services.runtime.world(), name),
                                                        services.vault.mark(name))});
  }
  return variables;
}

void Agent::placeholders(Then<std::vector<api::Variable>> then) {
  bearer_.show(std::move(then), [&](const World& world) {
    const gate::Gate* gate = find_gate(world, name_);
    const auto policy = gate == nullptr ? nullptr : gate::default_policy(*gate);
    return policy ? placeholders_under(bearer_.services(), *policy) : std::vector<api::Variable>{};
  });
}

void Person::set_secret(const api::SecretSetting& setting, const std::string& value,
                        Then<void> then) {
  if (const auto allowed = bearer_.check(); !allowed) return then(allowed);

  if (setting.login) {
    const Result<SiteLogin> login = login_from(*setting.login, bearer_.world());
    if (!login) return then(refused(RefusalCode::invalid, login.error()));
    return store_secret(bearer_, secret::name_of(*login), secret::binding_for(*login), value,
                        std::move(then));
  }

  const Result<SecretName> name = secret::parse_name(setting.name);
  if (!name) return then(refused(RefusalCode::invalid, name.error()));
  const Result<SecretBinding> binding = binding_from(setting, find_secret(bearer_.world(), *name));
  if (!binding) return then(refused(RefusalCode::invalid, binding.error()));

  store_secret(bearer_, *name, *binding, value, std::move(then));
}

void Person::supply_secret(const std::string& approval, const std::string& value, Then<void> then) {
  inspect(approval, [bearer = bearer_, value, then = std::move(then)](Answer<api::Detail> detail) {
    if (detail) detail = bearer.check().map([&] { return *detail; });
    if (!detail) return then(refused(detail.error()));

    const auto* use = std::get_if<SecretUse>(&detail->pending.question.action);
    if (use == nullptr) return then(refused(RefusalCode::invalid, "it does not ask for a secret"));
    if (find_secret(bearer.world(), use->name) != nullptr) {
      return then(refused(RefusalCode::conflict, use->name.text + " has been set meanwhile"));
    }
    store_secret(bearer, use->name, secret::binding_for(*use), value, then);
  });
}

void Person::secrets(Then<std::vector<api::SecretInfo>> then) {
  bearer_.show(std::move(then), [&](const World& world) {
    std::vector<api::SecretInfo> all;
    all.reserve(world.registry.secrets.size());
    for (const auto& [name, secret] : world.registry.secrets) {
      all.push_back(info_on(bearer_.services(), secret));
    }
    return all;
  });
}

void Person::remove_secret(const std::string& name, Then<void> then) {
  // A value typed here by mistake must not reach the log, so an unknown name is not submitted.
  const SecretName typed{name};
  if (const auto allowed = bearer_.check(); !allowed) return then(allowed);
  if (find_secret(bearer_.world(), typed) == nullptr) {
    return then(refused(RefusalCode::unknown, "there is no secret of that name"));
  }
  change_secret(bearer_, typed, registry::RemoveSecret{typed}, std::move(then));
}

}  // namespace tipstaff::capabilities
