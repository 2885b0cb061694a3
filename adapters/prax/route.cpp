#include "adapters/prax/route.hpp"

namespace tipstaff::prax {

io::Task<Answer<std::shared_ptr<capabilities::Errand>>> open_errand(Visit& visit,
                                                                    Duration patience) {
  io::Pending<Answer<std::shared_ptr<capabilities::Errand>>> opened;
  capabilities::Errand::open(visit.bearer(), visit.prax().agent, patience, opened.setter());
  co_return co_await opened.get();
}

}  // namespace tipstaff::prax
