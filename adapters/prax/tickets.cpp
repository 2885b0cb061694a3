#include "adapters/prax/tickets.hpp"

#include <algorithm>

namespace tipstaff::prax {
namespace {

constexpr std::size_t tickets_kept = 4096;

}  // namespace

void Tickets::add(Ticket ticket) {
  if (find(ticket.id) != nullptr) return;
  if (tickets_.size() == tickets_kept) tickets_.pop_back();
  tickets_.push_front(std::move(ticket));
}

Ticket* Tickets::find(const ApprovalId& id) {
  const auto found = std::ranges::find(tickets_, id, &Ticket::id);
  return found == tickets_.end() ? nullptr : &*found;
}

}  // namespace tipstaff::prax
