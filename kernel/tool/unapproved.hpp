#pragma once

#include "schemas/api.values.hpp"

namespace tipstaff::tool {

/// The last word on a call whose question, asked in `verdict`, ended with nothing to spend.
api::Ruling unapproved(const api::Call& call, Verdict verdict, ApprovalStatus status);

}  // namespace tipstaff::tool
