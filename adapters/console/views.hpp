// What the page is sent. assets/types.js describes the same shapes. Times are milliseconds since
// the epoch. An agent's text goes as it is, and the page makes its hidden characters visible.
#pragma once

#include <boost/json/object.hpp>

#include "adapters/console/history.hpp"
#include "schemas/api.values.hpp"

namespace tipstaff::console {

namespace json = boost::json;

/// A row of the list. Its size is bounded, whatever the action.
json::object view_of(const api::Pending& pending);

/// The whole action, and all that bears on the answer.
json::object view_of(const api::Detail& detail);

json::object view_of(const api::HeldGrant& held);
json::object view_of(const api::SessionState& session);
json::object view_of(const HistoryEntry& entry);

inline std::int64_t milliseconds_of(Instant instant) {
  return instant.time_since_epoch().count();
}

}  // namespace tipstaff::console
