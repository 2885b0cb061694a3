// Runs commands one after another, in the same sandbox for as long as that will do.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "actors/ports/skills.hpp"
#include "adapters/sandbox/job_line.hpp"
#include "adapters/sandbox/job_plan.hpp"
#include "adapters/sandbox/job_streams.hpp"
#include "adapters/sandbox/mount_points.hpp"

namespace tipstaff::sandbox {

constexpr int status_never_started = 125;

/// It blocks, and stays on one thread, since its sandbox would die with that.
class Berth {
 public:
  Berth(const Spec& base, OwnFolders own, MountPoints& mount_points,
        const actors::SkillCheck& check_skills)
      : base_{base},
        own_{std::move(own)},
        mount_points_{mount_points},
        check_skills_{check_skills} {}

  /// Gives every event but `ended`. It returns when no process of the command is left.
  Exit run(JobLine& line);

  /// Makes the sandbox that a command like this one would need. A failure only leaves it cold.
  void warm_for(const actors::JobOrder& order);

  /// Whether a sandbox stands ready for the next command.
  [[nodiscard]] bool warm() const { return sandbox_.has_value(); }

  void vacate();

 private:
  /// A failure means that the command never started.
  Result<Exit> carry_out(JobLine& line);
  Result<void> make_ready(const JobPlan& plan, std::optional<int> cancellation);
  Result<void> offer_listeners(JobLine& line);
  Exit attend(JobLine& line, JobStreams& streams, const JobPlan& plan, JobWishes wishes);

  const Spec& base_;
  OwnFolders own_;
  MountPoints& mount_points_;
  const actors::SkillCheck& check_skills_;

  std::vector<HeldPoint> held_points_;
  Spec made_for_;
  std::optional<Sandbox> sandbox_;
};

}  // namespace tipstaff::sandbox
