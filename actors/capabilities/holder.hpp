// Whose a token is, for a listener that is shown one with every request.
#pragma once

#include <string_view>

#include "actors/capabilities/bearer.hpp"

namespace tipstaff::capabilities {

struct Holder {
  api::Identity identity;
  Bearer bearer;
};

/// Unlike a login it takes up no session or exec, and records nothing. It refuses an unknown token
/// as `forbidden`, and every token while the store is failing.
Answer<Holder> holder_of(Services& services, std::string_view token);

}  // namespace tipstaff::capabilities
