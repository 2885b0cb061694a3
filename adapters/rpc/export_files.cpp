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
    const auto put = [](auto results, const files::Outcome& outcome) {
      wire::write(results.initResult(), outcome);
    };
    return relay<files::Outcome>(context, put, &capabilities::Files::use,
                                 wire::read(context.getParams().getRequest()));
  }
};

}  // namespace

wire::files::Files::Client exported(Site& site, std::shared_ptr<capabilities::Files> tools) {
  return kj::heap<FilesServer>(site, std::move(tools));
}

}  // namespace tipstaff::rpc
