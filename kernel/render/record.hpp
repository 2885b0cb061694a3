// A record as people and other programs read it. Neither form ends in a newline.
#pragma once

#include <string>

#include "schemas/log.values.hpp"

namespace tipstaff::render {

/// One line of JSON that follows schemas/log.capnp. It is valid, and safe on a terminal, whatever
/// bytes were recorded.
std::string json(const Record& record);

/// One line for a terminal: the sequence number, the time, the stream and `headline`.
std::string line(const Record& record);

/// What happened, in a few words that are safe on a terminal.
std::string headline(const Record& record);
std::string headline(const Event& event);

}  // namespace tipstaff::render
