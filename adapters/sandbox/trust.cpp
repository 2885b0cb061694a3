#include "adapters/sandbox/trust.hpp"

#include "adapters/os/files.hpp"

namespace tipstaff::sandbox {
namespace {

Path bundle_path() {
  return Path{provided_folder} / "ca-bundle.pem";
}

Path authority_path() {
  return Path{provided_folder} / "ca.pem";
}

/// Debian and Arch, Fedora, openSUSE, Alpine.
Place system_bundle() {
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (Place place = locate(path); place.shape == Shape::file) return place;
  }
  return {};
}

}  // namespace

std::vector<Substitute> trust_files(const std::string& authority) {
  const Place system = system_bundle();
  const std::string bundle = os::read_file(system.real).value_or("") + "\n" + authority;

  std::vector<Substitute> files{{.place = {.real = authority_path()}, .content = authority},
                                {.place = {.real = bundle_path()}, .content = bundle}};
  if (system.shape == Shape::file) files.push_back({.place = system, .content = bundle});
  return files;
}

Environment trust_variables() {
  Environment variables{{"NODE_EXTRA_CA_CERTS", authority_path()}};
  for (const char* name : {"SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO"}) {
    variables[name] = bundle_path();
  }
  return variables;
}

}  // namespace tipstaff::sandbox
