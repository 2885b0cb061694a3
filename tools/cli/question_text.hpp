// Questions as a person reads them. Whatever an agent wrote is made safe for a terminal.
#pragma once

#include <string>

#include "schemas/api.values.hpp"

namespace tipstaff::cli {

/// The id, the summary, who asks and why.
std::string brief_text(const api::Pending& pending);

/// That, and then the whole action.
std::string whole_text(const api::Detail& detail);

/// What an approval with this scope lets through, such as "reading api.test:443, for this session".
std::string reach_text(const Question& question, Scope scope);

/// What an answer has done.
std::string answer_text(const api::Pending& decided, const api::Answer& answer);

std::string question_json(const api::Pending& pending);
std::string question_json(const api::Detail& detail);

}  // namespace tipstaff::cli
