#include "adapters/rpc/client_plugins.hpp"

#include "adapters/rpc/remote.hpp"
#include "kernel/base/limits.hpp"

namespace tipstaff::rpc {
namespace {

constexpr std::size_t staged_piece = 4 * mebibyte;

template <class Request>
void put_plugin_files(Request& request, std::span<const plugin::File> files) {
  auto list = request.initFiles(files.size());
  for (unsigned at = 0; at < list.size(); ++at) {
    wire::write(list[at], files[at]);
  }
}

const auto take_called = [](auto results) { return wire::read(results.getCalled()); };

}  // namespace

Answer<Toolbox> Session::plugins() {
  auto request = remote().as<wire::api::Session>().pluginsRequest();
  return remote().call(
      request, [&](auto results) { return Toolbox{remote().beside(results.getToolbox())}; });
}

Answer<PluginShelf> Person::plugins() {
  auto request = remote().as<wire::api::Person>().pluginsRequest();
  return remote().call(
      request, [&](auto results) { return PluginShelf{remote().beside(results.getShelf())}; });
}

Answer<std::vector<plugin::Tool>> Toolbox::tools() {
  auto request = remote().as<wire::plugin::Toolbox>().toolsRequest();
  return remote().call(request, [](auto results) { return read_list(results.getTools()); });
}

Answer<plugin::Called> Toolbox::call(const std::string& tool, const std::string& arguments,
                                     const ApprovalId& approval) {
  auto request = remote().as<wire::plugin::Toolbox>().callRequest();
  request.setTool(wire::as_text(tool));
  request.setArguments(wire::as_text(arguments));
  request.setApproval(wire::as_text(approval));
  return remote().call(request, take_called);
}

Answer<plugin::Called> Toolbox::install(std::span<const plugin::File> files,
                                        const ApprovalId& approval) {
  auto request = remote().as<wire::plugin::Toolbox>().installRequest();
  put_plugin_files(request, files);
  request.setApproval(wire::as_text(approval));
  return remote().call(request, take_called);
}

Answer<std::vector<plugin::Installed>> PluginShelf::list(bool verify) {
  auto request = remote().as<wire::plugin::Shelf>().listRequest();
  request.setVerify(verify);
  return remote().call(request, [](auto results) { return read_list(results.getPlugins()); });
}

Answer<void> PluginShelf::add(std::span<const plugin::File> files, const std::string& integrity) {
  std::vector<plugin::File> batch;
  std::size_t size = 0;
  for (const plugin::File& file : files) {
    for (std::size_t at = 0; at == 0 || at < file.content.size(); at += staged_piece) {
      batch.push_back({file.path, file.executable, file.content.substr(at, staged_piece)});
      size += file.path.size() + batch.back().content.size();
      if (size < staged_piece) continue;

      if (auto staged = stage(std::exchange(batch, {})); !staged) return staged;
      size = 0;
    }
  }

  auto request = remote().as<wire::plugin::Shelf>().addRequest();
  request.setIntegrity(wire::as_text(integrity));
  return stage(batch).and_then([&] { return remote().call(request); });
}

Answer<void> PluginShelf::remove(const std::string& name) {
  auto request = remote().as<wire::plugin::Shelf>().removeRequest();
  request.setName(wire::as_text(name));
  return remote().call(request);
}

Answer<void> PluginShelf::stage(std::span<const plugin::File> files) {
  auto request = remote().as<wire::plugin::Shelf>().stageRequest();
  put_plugin_files(request, files);
  return remote().call(request);
}

}  // namespace tipstaff::rpc
