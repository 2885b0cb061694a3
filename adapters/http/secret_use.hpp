// Putting one use of a secret to the gate.
#pragma once

#include "adapters/http/filter.hpp"

namespace tipstaff::http {

/// Not an Attempt, which would record an outcome: the request's own is enough.
io::Task<Objection> judge_use(const Passage& passage, const SecretUse& use);

}  // namespace tipstaff::http
