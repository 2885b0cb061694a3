// The file tools, and the files that count as private.
#include "adapters/rpc/remote.hpp"

namespace tipstaff::rpc {

Answer<Files> Session::files(const std::string& mount) {
  auto request = remote().as<wire::api::Session>().filesRequest();
  request.setMount(mount);
  return remote().call(request,
                       [&](auto results) { return Files{remote().beside(results.getFiles())}; });
}

Answer<files::Outcome> Files::use(const files::Request& wanted) {
  auto request = remote().as<wire::files::Files>().useRequest();
  wire::write(request.initRequest(), wanted);
  return remote().call(request, [](auto results) { return wire::read(results.getResult()); });
}

Answer<std::vector<files::PrivateFile>> Person::private_files() {
  auto request = remote().as<wire::api::Person>().privateFilesRequest();
  return remote().call(request, [](auto results) { return read_list(results.getFiles()); });
}

Answer<std::uint64_t> Person::clear_private_files(const std::string& path) {
  auto request = remote().as<wire::api::Person>().clearPrivateFilesRequest();
  request.setPath(path);
  return remote().call(request, [](auto results) { return results.getCleared(); });
}

}  // namespace tipstaff::rpc
