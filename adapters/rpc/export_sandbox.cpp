#include "adapters/rpc/export_sandbox.hpp"

#include "actors/capabilities/process.hpp"
#include "adapters/rpc/relay.hpp"

namespace tipstaff::rpc {
namespace {

class ProcessServer final : public wire::api::Process::Server, Relay<capabilities::Process> {
 public:
  using Relay::Relay;

 private:
  using Process = capabilities::Process;

  kj::Promise<void> write(WriteContext context) override {
    return tell(context, &Process::write,
                wire::read_scalar<std::string>(context.getParams().getData()));
  }

  kj::Promise<void> closeInput(CloseInputContext context) override {
    return tell(context, &Process::close_input);
  }

  kj::Promise<void> read(ReadContext context) override {
    const auto put = [](auto results, const api::Output& output) {
      wire::write(results.initOutput(), output);
    };
    return relay<api::Output>(context, put, &Process::read);
  }

  kj::Promise<void> signal(SignalContext context) override {
    return tell(context, &Process::signal, int{context.getParams().getNumber()});
  }

  kj::Promise<void> cancel(CancelContext context) override {
    return tell(context, &Process::cancel);
  }
};

class SandboxServer final : public wire::api::Sandbox::Server, Relay<capabilities::Sandbox> {
 public:
  using Relay::Relay;

 private:
  using Sandbox = capabilities::Sandbox;

  kj::Promise<void> exec(ExecContext context) override {
    const auto put = [&site = site()](auto results, const capabilities::BegunProcess& begun) {
      wire::write(results.initBegun(), begun.facts);
      if (begun.process) results.setProcess(kj::heap<ProcessServer>(site, begun.process));
    };
    return relay<capabilities::BegunProcess>(context, put, &Sandbox::exec,
                                             wire::read(context.getParams().getRequest()));
  }

  kj::Promise<void> files(FilesContext context) override {
    return relay<std::shared_ptr<capabilities::Files>>(context, put_files(site()), &Sandbox::files,
                                                       read_text(context.getParams().getPlace()));
  }

  kj::Promise<void> close(CloseContext context) override { return tell(context, &Sandbox::close); }
};

class PermitServer final : public wire::api::Permit::Server, Relay<capabilities::Permit> {
 public:
  using Relay::Relay;

 private:
  kj::Promise<void> report(ReportContext context) override {
    const auto params = context.getParams();
    return tell(context, &capabilities::Permit::report, wire::read(params.getExit()),
                params.getOutputSize());
  }
};

}  // namespace

wire::api::Sandbox::Client exported(Site& site, std::shared_ptr<capabilities::Sandbox> sandbox) {
  return kj::heap<SandboxServer>(site, std::move(sandbox));
}

wire::api::Permit::Client exported(Site& site, std::shared_ptr<capabilities::Permit> permit) {
  return kj::heap<PermitServer>(site, std::move(permit));
}

}  // namespace tipstaff::rpc
