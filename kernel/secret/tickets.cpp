#include "kernel/secret/tickets.hpp"

#include <utility>

namespace tipstaff::secret {

void Tickets::issue(Ticket ticket, Instant now) {
  drop_expired(now);
  std::erase_if(unspent_, [&](const Ticket& earlier) {
    return earlier.session == ticket.session && earlier.name == ticket.name;
  });
  unspent_.push_back(std::move(ticket));
}

void Tickets::drop_expired(Instant now) {
  std::erase_if(unspent_, [&](const Ticket& ticket) { return ticket.expires <= now; });
}

std::vector<Ticket> Tickets::held_by(const SessionId& session, Instant now) const {
  std::vector<Ticket> held;
  for (const Ticket& ticket : unspent_) {
    if (ticket.session == session && now < ticket.expires) held.push_back(ticket);
  }
  return held;
}

bool Tickets::spend(std::string_view placeholder, Instant now) {
  return std::erase_if(unspent_, [&](const Ticket& ticket) {
           return ticket.placeholder == placeholder && now < ticket.expires;
         }) > 0;
}

}  // namespace tipstaff::secret
