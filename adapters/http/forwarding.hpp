// How a head is read and changed on its way through.
#pragma once

#include <string>

#include "adapters/http/inflow.hpp"
#include "adapters/http/parent.hpp"
#include "schemas/terms.values.hpp"

namespace tipstaff::http {

bool expects_continue(const RequestHead& head);

/// Without the port when it is the scheme's own.
std::string host_header_for(const Request& request);

/// Many servers leave the body of any other method unread, and then take it for the next request.
bool body_may_go_unread(const RequestHead& head);

/// Of the protocols that the client offers to switch to, those that do not carry HTTP, because the
/// requests inside would go unjudged. Servers take such an offer's absence in their stride.
std::string passable_upgrades(const RequestHead& head);

/// With what only the head tells: that there is a body, or an upgrade.
Request to_be_judged(Request request, const RequestHead& head);

void offer_upgrade(Head& head, std::string protocols);

/// Rewrites a head as a parent proxy wants it.
void address_to(const ParentProxy& parent, const Request& request, RequestHead& head);

/// Whether an error that came by way of the parent may quote its credentials, as error pages that
/// show the request do. It holds the body to find out.
io::Task<bool> betrays(const ParentProxy& parent, const ResponseHead& response, Inflow& body);

/// Gives a body that a filter has held whole, and may have changed, its true length.
void follow_held_body(Head& head, Inflow& body);

/// `old_peer`: HTTP/1.0 closes unless it is told otherwise.
void state_persistence(Head& head, bool persistent, bool old_peer);

}  // namespace tipstaff::http
