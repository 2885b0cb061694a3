// The check of an agent's skills before a command that the daemon runs.
#pragma once

#include "actors/ports/skills.hpp"
#include "adapters/sandbox/job_line.hpp"

namespace tipstaff::sandbox {

/// The line's order, less the skills that have changed on disk. It tells the loop of those.
actors::JobOrder without_changed_skills(JobLine& line, const actors::SkillCheck& check);

}  // namespace tipstaff::sandbox
