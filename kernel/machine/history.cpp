#include "kernel/machine/history.hpp"

namespace tipstaff {

void absorb(History& history, const Record& record) {
  tipstaff::apply(history.world, record.stream, record.result.events, record.time);
  history.seq = record.seq;
  history.time = record.time;

  if (record.cause) history.undelivered.erase({record.cause->seq, record.cause->slot});
  std::uint32_t slot = 0;
  for (const Message& message : record.result.messages) {
    history.undelivered.emplace(std::pair{record.seq, slot++}, message);
  }
}

}  // namespace tipstaff
