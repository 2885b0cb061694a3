// How to run a parked command again. The log holds only the digest of this description.
#pragma once

#include <optional>

#include "actors/capabilities/launch.hpp"

namespace tipstaff::capabilities {

/// Keeps the request beside the log, if it asks to be run again and its bearer may ask that.
Answer<std::optional<gate::Relaunch>> keep_relaunch(const Bearer& bearer, const LaunchTerms& terms,
                                                    api::Launch request);

/// The request that was kept. Its `relaunch` is set.
Result<api::Launch> recall_relaunch(actors::Log& log, const gate::Relaunch& relaunch);

/// Whether the daemon, rather than a harness, resumes this question of that session.
bool reruns(const gate::Session& origin, const Question& question);

}  // namespace tipstaff::capabilities
