// A range of records with the proof that ties it to a signed checkpoint. See docs/log-format.md.
#pragma once

#include <functional>
#include <istream>
#include <ostream>

#include "replay/verify.hpp"

namespace tipstaff::replay {

/// Gives the range that it wrote, which ends where the newest checkpoint does if that is sooner.
Result<Range> write_bundle(const store::Reader& log, Range range, std::ostream& out,
                           const Progress& progress);

/// Needs nothing but the bundle. Results are derived again only when it starts at the first record,
/// because any other lacks the state before it. `show` sees each record before it is proved.
Result<Verification> verify_bundle(std::istream& in, const VerifyOptions& options,
                                   const std::function<void(const Record&)>& show = {});

}  // namespace tipstaff::replay
