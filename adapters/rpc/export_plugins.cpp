// What a session and a person hold of the plugins.
#include "adapters/rpc/export_plugins.hpp"

#include "adapters/rpc/relay.hpp"

namespace tipstaff::rpc {
namespace {

template <class Params>
std::vector<plugin::File> plugin_files_in(Params params) {
  std::vector<plugin::File> files;
  for (const auto file : params.getFiles()) {
    files.push_back(wire::read(file));
  }
  return files;
}

const auto put_called = [](auto results, const plugin::Called& called) {
  wire::write(results.initCalled(), called);
};

class ToolboxServer final : public wire::plugin::Toolbox::Server, Relay<capabilities::Toolbox> {
 public:
  using Relay::Relay;

 private:
  using Toolbox = capabilities::Toolbox;

  kj::Promise<void> tools(ToolsContext context) override {
    const auto put = [](auto results, const auto& all) {
      write_list(results.initTools(all.size()), all);
    };
    return relay<std::vector<plugin::Tool>>(context, put, &Toolbox::tools);
  }

  kj::Promise<void> call(CallContext context) override {
    const auto params = context.getParams();
    return relay<plugin::Called>(context, put_called, &Toolbox::call, read_text(params.getTool()),
                                 read_text(params.getArguments()),
                                 read_text<ApprovalId>(params.getApproval()));
  }

  kj::Promise<void> install(InstallContext context) override {
    const auto params = context.getParams();
    return relay<plugin::Called>(context, put_called, &Toolbox::install, plugin_files_in(params),
                                 read_text<ApprovalId>(params.getApproval()));
  }
};

class ShelfServer final : public wire::plugin::Shelf::Server, Relay<capabilities::PluginShelf> {
 public:
  using Relay::Relay;

 private:
  using Shelf = capabilities::PluginShelf;

  kj::Promise<void> list(ListContext context) override {
    const auto put = [](auto results, const auto& all) {
      write_list(results.initPlugins(all.size()), all);
    };
    return relay<std::vector<plugin::Installed>>(context, put, &Shelf::list,
                                                 context.getParams().getVerify());
  }

  kj::Promise<void> stage(StageContext context) override {
    return tell(context, &Shelf::stage, plugin_files_in(context.getParams()));
  }

  kj::Promise<void> add(AddContext context) override {
    return tell(context, &Shelf::add, read_text(context.getParams().getIntegrity()));
  }

  kj::Promise<void> remove(RemoveContext context) override {
    return tell(context, &Shelf::remove, read_text(context.getParams().getName()));
  }
};

}  // namespace

wire::plugin::Toolbox::Client exported(Site& site, std::shared_ptr<capabilities::Toolbox> toolbox) {
  return kj::heap<ToolboxServer>(site, std::move(toolbox));
}

wire::plugin::Shelf::Client exported(Site& site, std::shared_ptr<capabilities::PluginShelf> shelf) {
  return kj::heap<ShelfServer>(site, std::move(shelf));
}

}  // namespace tipstaff::rpc
