// The event log on RocksDB. docs/log-format.md describes what is stored.
#pragma once

#include <memory>

#include "actors/ports/archive.hpp"
#include "actors/ports/log.hpp"
#include "adapters/os/home.hpp"
#include "adapters/store/retention.hpp"
#include "kernel/base/result.hpp"

namespace tipstaff::store {

class Log : public actors::Log, public actors::Archive {};

/// Takes the log in `home.log()` for writing, and makes it and its keys on first use. It fails when
/// another process writes to it, or when its format is newer than this program's.
///
/// The log takes no record before `recover` has succeeded. Destroying it syncs and seals what was
/// appended, after calling back a sync that is under way.
///
/// Nothing is archived without a `recorder`.
Result<std::unique_ptr<Log>> open_log(const os::Home& home, Retention retention = {},
                                      Recorder recorder = {});

}  // namespace tipstaff::store
