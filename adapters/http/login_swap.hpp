#pragma once

#include <vector>

#include "adapters/http/filter.hpp"
#include "adapters/http/keyring.hpp"

namespace tipstaff::http {

/// If the request is a login that carries one of the session's tickets, spends the ticket and puts
/// the password into the held body. `echoes` then says what to scrub from the response.
io::Task<Objection> swap_password(const Passage& passage, Keyring& keyring, const RequestHead& head,
                                  std::vector<secret::Substitution>& echoes);

}  // namespace tipstaff::http
