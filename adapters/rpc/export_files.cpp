// The file tools.
#include "actors/capabilities/files.hpp"
#include "adapters/rpc/exports.hpp"
#include "adapters/rpc/relay.hpp"

namespace tipstaff::rpc {
namespace {

class FilesServer final : public wire::files::Files::Server, Relay<capabilities::Files> {
 public:
  using Relay::Relay;

 private:
  kj::Promise<void> use(UseContext context) override {
    // The loop can read files faster than this thread takes them, so they count on their way here.
    const auto on_its_way = std::make_shared<actors::Share>(site().tab.unread().another());
    const auto use = [on_its_way, limit = site().grounds.quotas.replies.limit()](
                         capabilities::Files& tools, files::Request request,
                         const Then<files::Outcome>& then) {
      tools.use(std::move(request), [on_its_way, limit, then](Answer<files::Outcome> outcome) {
        if (outcome && !on_its_way->resize(outcome->content.size())) {
          outcome =
              refused(RefusalCode::over_limit, actors::backlog_is_full("unread replies", limit));
        }
        then(std::move(outcome));
      });
    };
    const auto put = [on_its_way](auto results, const files::Outcome& outcome) {
      on_its_way->set(0);
      wire::write(results.initResult(), outcome);
    };
    return relay<files::Outcome>(context, put, use, wire::read(context.getParams().getRequest()));
  }
};

}  // namespace

wire::files::Files::Client exported(Site& site, std::shared_ptr<capabilities::Files> tools) {
  return kj::heap<FilesServer>(site, std::move(tools));
}

}  // namespace tipstaff::rpc
