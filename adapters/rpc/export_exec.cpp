// What a launcher holds.
#include <fcntl.h>

#include <vector>

#include "adapters/os/fd.hpp"
#include "adapters/rpc/entrance.hpp"
#include "adapters/rpc/exports.hpp"
#include "adapters/rpc/relay.hpp"
#include "adapters/rpc/socket.hpp"

namespace tipstaff::rpc {
namespace {

using Listeners = std::shared_ptr<std::vector<os::Fd>>;

void hand_over(capabilities::Exec& exec, const Listeners& listeners, const Then<void>& then) {
  std::vector<int> descriptors;
  for (os::Fd& listener : *listeners) {
    descriptors.push_back(listener.release());
  }
  exec.serve(std::move(descriptors), then);
}

void hand_over_browser(capabilities::Exec& exec, const Listeners& sockets, std::string key,
                       const Then<void>& then) {
  exec.guard_browser(sockets->front().release(), sockets->back().release(), std::move(key), then);
}

/// The descriptor is the capability's, and closes with it.
os::Fd copy_of(wire::api::Listener::Client listener) {
  auto hook = capnp::ClientHook::from(listener);
  return os::Fd{::fcntl(hook->getFd().orDefault(-1), F_DUPFD_CLOEXEC, 0)};
}

template <class Context>
kj::Promise<void> refuse_socketless(Context context) {
  wire::write(context.getResults().initRefusal(),
              Refusal{RefusalCode::invalid,
                      "a listener came without its socket, which needs the Unix socket"});
  return kj::READY_NOW;
}

void start_sharing(capabilities::Exec& exec, capabilities::SharedFolders folders,
                   const Then<void>& then) {
  exec.share(std::move(folders));
  exec.start(then);
}

std::vector<std::string> read_folders(capnp::List<capnp::Text>::Reader list) {
  std::vector<std::string> folders;
  folders.reserve(list.size());
  for (const capnp::Text::Reader folder : list) {
    folders.push_back(read_text(folder));
  }
  return folders;
}

bool is_door(const os::Fd& listener) {
  return is_tcp_listener(listener) && port_of(listener) == capabilities::sandbox_door_port;
}

class ExecServer final : public wire::api::Exec::Server, Relay<capabilities::Exec> {
 public:
  using Relay::Relay;

 private:
  using Exec = capabilities::Exec;

  kj::Promise<void> serve(ServeContext context) override {
    const auto listeners = std::make_shared<std::vector<os::Fd>>();
    for (auto listener : context.getParams().getListeners()) {
      os::Fd copy = copy_of(listener);
      if (!copy) return refuse_socketless(context);
      if (is_door(copy)) {
        door_ = open_entrance(site().grounds, std::move(copy), sandbox_door_seats,
                              capabilities::sandbox_door(capability()));
      } else {
        listeners->push_back(std::move(copy));
      }
    }
    return tell(context, &hand_over, listeners);
  }

  kj::Promise<void> guardBrowser(GuardBrowserContext context) override {
    const auto params = context.getParams();
    const auto sockets = std::make_shared<std::vector<os::Fd>>();
    sockets->push_back(copy_of(params.getPipe()));
    sockets->push_back(copy_of(params.getEndpoint()));
    if (!sockets->front() || !sockets->back()) return refuse_socketless(context);
    return tell(context, &hand_over_browser, sockets, read_text(params.getKey()));
  }

  kj::Promise<void> start(StartContext context) override {
    const auto params = context.getParams();
    return tell(context, &start_sharing,
                capabilities::SharedFolders{.writable = read_folders(params.getWritable()),
                                            .readable = read_folders(params.getReadable())});
  }

  kj::Promise<void> end(EndContext context) override {
    return tell(context, &Exec::end, wire::read(context.getParams().getExit()));
  }

  kj::Promise<void> clean(CleanContext context) override { return tell(context, &Exec::clean); }

  kj::Promise<void> withdrawSkill(WithdrawSkillContext context) override {
    return tell(context, &Exec::withdraw_skill,
                wire::read_scalar<std::string>(context.getParams().getFolder()));
  }

  kj::Promise<void> hear(HearContext context) override {
    const auto put = [](auto results, const auto& news) {
      write_list(results.initNews(news.size()), news);
    };
    return relay<std::vector<api::News>>(context, put, &Exec::hear);
  }

  std::shared_ptr<void> door_;
};

}  // namespace

wire::api::Exec::Client exported(Site& site, std::shared_ptr<capabilities::Exec> exec) {
  return kj::heap<ExecServer>(site, std::move(exec));
}

}  // namespace tipstaff::rpc
