#include "adapters/sandbox/trust.hpp"

#include <unistd.h>

#include <set>

#include "adapters/os/files.hpp"
#include "adapters/sandbox/java_keystore.hpp"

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

std::string bundle_with(const Place& system, const std::string& authority) {
  return os::read_file(system.real).value_or("") + "\n" + authority;
}

/// Java has no variable for its roots, short of one that makes every start print a line.
std::set<Path> java_stores(const std::vector<Path>& program_folders) {
  std::vector<Path> candidates{"/etc/ssl/certs/java/cacerts", "/etc/pki/java/cacerts"};
  for (const Path& folder : program_folders) {
    if (::access((folder / "java").c_str(), X_OK) != 0) continue;
    const Path java_home = locate(folder / "java").real.parent_path().parent_path();
    candidates.push_back(java_home / "lib/security/cacerts");
    candidates.push_back(java_home / "jre/lib/security/cacerts");
  }

  std::set<Path> stores;
  for (const Path& candidate : candidates) {
    if (const Place place = locate(candidate); place.shape == Shape::file)
      stores.insert(place.real);
  }
  return stores;
}

}  // namespace

std::vector<Substitute> trust_files(const std::string& authority,
                                    const std::vector<Path>& program_folders) {
  const Place system = system_bundle();
  std::string bundle = bundle_with(system, authority);

  std::vector<Substitute> files{{.place = {.real = authority_path()}, .content = authority}};
  const auto stores = java_stores(program_folders);
  const std::string keystore = stores.empty() ? "" : java_keystore(bundle);
  for (const Path& store : stores) {
    files.push_back({.place = {.real = store, .shape = Shape::file}, .content = keystore});
  }

  if (system.shape == Shape::file) files.push_back({.place = system, .content = bundle});
  files.push_back({.place = {.real = bundle_path()}, .content = std::move(bundle)});
  return files;
}

std::map<Path, std::string> image_trust_files(const std::string& authority) {
  const std::string bundle = bundle_with(system_bundle(), authority);
  return {{authority_path(), authority},
          {bundle_path(), bundle},
          {"/etc/ssl/certs/ca-certificates.crt", bundle},
          {"/etc/pki/tls/certs/ca-bundle.crt", bundle},
          {"/etc/ssl/certs/java/cacerts", java_keystore(bundle)}};
}

Environment trust_variables() {
  Environment variables{{"NODE_EXTRA_CA_CERTS", authority_path()}};
  for (const char* name :
       {"SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "REQUESTS_CA_BUNDLE", "PIP_CERT",
        "HTTPLIB2_CA_CERTS", "CARGO_HTTP_CAINFO", "DENO_CERT", "AWS_CA_BUNDLE", "NIX_SSL_CERT_FILE",
        "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", "HEX_CACERTS_PATH"}) {
    variables[name] = bundle_path();
  }
  return variables;
}

}  // namespace tipstaff::sandbox
