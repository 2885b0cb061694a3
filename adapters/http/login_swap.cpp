#include "adapters/http/login_swap.hpp"

#include "adapters/http/caller.hpp"
#include "adapters/http/secret_places.hpp"
#include "adapters/http/secret_use.hpp"
#include "kernel/secret/login.hpp"
#include "kernel/secret/login_body.hpp"
#include "kernel/suffix/domain.hpp"

namespace tipstaff::http {
namespace {

/// Null once the password has been changed or removed.
const registry::Secret* password_for(const Passage& passage, const secret::Ticket& ticket) {
  const registry::Secret* stored = find_secret(passage.runtime.world(), ticket.name);
  return stored != nullptr && stored->versions.front().id == ticket.version ? stored : nullptr;
}

/// Empty where the placeholder is only text.
std::optional<SecretUse> use_of_ticket(const Passage& passage, const secret::Ticket& ticket) {
  const registry::Secret* stored = password_for(passage, ticket);
  if (stored == nullptr) return std::nullopt;

  const auto& request = std::get<Request>(passage.plea.action);
  SecretUse use{.name = ticket.name,
                .host = request.host,
                .port = request.port,
                .secure = request.secure,
                .place = {RequestPart::body, ticket.field},
                .binding = stored->versions.front().binding,
                .request = passage.plea.attempt,
                .login = LoginUse{ticket.fill, net::registrable_domain(request.host)}};
  if (secret::reason_to_withhold_login(use)) return std::nullopt;
  return use;
}

}  // namespace

io::Task<Objection> swap_password(const Passage& passage, Keyring& keyring, const RequestHead& head,
                                  std::vector<secret::Substitution>& echoes) {
  const actors::Loop& loop = passage.runtime.loop();
  keyring.tickets().drop_expired(loop.now());

  const std::string* type = head.fields.find("Content-Type");
  if (type == nullptr || !head.framing.has_body()) co_return std::nullopt;

  const std::vector<secret::Ticket> tickets =
      keyring.tickets().held_by(passage.plea.session, loop.now());
  for (const secret::Ticket& ticket : tickets) {
    const std::optional<SecretUse> use = use_of_ticket(passage, ticket);
    if (!use) continue;

    const std::size_t limit = passage.caller.services().options.limits.held_body;
    const Received<void> held = co_await passage.body.hold(limit);
    if (!held) co_return dropped(held.error().cause);
    if (!passage.body.complete()) break;

    std::string& body = passage.body.held();
    const std::optional<std::size_t> at = secret::find_password_field(*type, body, ticket);
    if (!at || !keyring.tickets().spend(ticket.placeholder, loop.now())) continue;

    Objection objection = co_await judge_use(passage, *use);
    if (objection) co_return objection;

    const registry::Secret* stored = password_for(passage, ticket);
    if (stored == nullptr) co_return unavailable("the password changed during the login");
    const Result<std::string_view> password = keyring.value(*stored);
    if (!password) co_return unavailable(password.error());

    body.replace(*at, ticket.placeholder.size(), value_for_body(head, *password));
    echoes = secret::echoes_of_password(*password);
    break;
  }
  co_return std::nullopt;
}

}  // namespace tipstaff::http
