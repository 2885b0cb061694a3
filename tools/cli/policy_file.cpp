#include "tools/cli/policy_file.hpp"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/pem.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "adapters/os/files.hpp"
#include "adapters/os/home.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::cli {
namespace {

/// A pipe, as from a shell's <(...), has no canonical path.
std::filesystem::path true_path(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path canonical = std::filesystem::canonical(path, error);
  return error ? std::filesystem::absolute(path) : canonical;
}

/// The path to record. Links stay in it, so that the agent's sandboxes protect them too.
std::string recorded_path(const std::filesystem::path& path) {
  const std::filesystem::path named = std::filesystem::absolute(path);
  const std::filesystem::path real = true_path(path);
  const bool is_descriptor =
      named.native().starts_with("/dev/") || named.native().starts_with("/proc/");
  return is_descriptor || named.lexically_normal() == real ? real : named;
}

/// The certificates alone, as PEM. The policy goes into the log, where no private key may.
Result<std::string> certificates_in(std::string_view content) {
  using Bio = std::unique_ptr<BIO, decltype(&BIO_free)>;
  const Bio in{BIO_new_mem_buf(content.data(), static_cast<int>(content.size())), BIO_free};
  const Bio out{BIO_new(BIO_s_mem()), BIO_free};
  if (!in || !out) throw std::bad_alloc{};

  const auto no_passphrase = [](char*, int, int, void*) { return -1; };
  ERR_clear_error();
  while (X509* certificate = PEM_read_bio_X509_AUX(in.get(), nullptr, no_passphrase, nullptr)) {
    PEM_write_bio_X509(out.get(), certificate);
    X509_free(certificate);
  }
  const bool reached_end = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
  ERR_clear_error();
  if (!reached_end) return failure("has a damaged certificate");

  char* pem = nullptr;
  const long size = BIO_get_mem_data(out.get(), &pem);
  if (size <= 0) {
    return failure("holds no PEM certificate; `openssl x509 -inform der` converts one from DER");
  }
  return std::string{pem, static_cast<std::size_t>(size)};
}

Result<Authority> load_authority(const std::filesystem::path& folder, std::string_view written,
                                 const Limits& limits) {
  if (written.empty() || written.find('\0') != std::string_view::npos) {
    return failure(fmt::format("{} is not a file's name", text::quote(written)));
  }

  std::filesystem::path path = folder / written;
  if (written.starts_with("~/")) {
    const auto home = os::user_home();
    if (!home) return failure(home.error());
    path = *home / written.substr(2);
  }

  const auto content = os::read_file(path, limits.policy_size);
  if (!content) return failure(content.error());

  auto pem = certificates_in(*content);
  if (!pem) return failure(fmt::format("{} {}", path.string(), pem.error()));
  return Authority{recorded_path(path), std::move(*pem)};
}

}  // namespace

Result<PolicySource> load_policy(const std::filesystem::path& path, const Limits& limits) {
  std::error_code unknown;
  const bool over = std::filesystem::file_size(path, unknown) > limits.policy_size && !unknown;
  auto content = os::read_file(path, limits.policy_size);
  if (!content && over) return failure(content.error() + " (limits.policy_size)");
  if (!content) return failure(content.error());

  const std::filesystem::path file = true_path(path);
  PolicySource source{.path = recorded_path(path), .text = std::move(*content)};
  const auto compiled = policy::compile(source, limits);
  if (!compiled) return failure(compiled.error());

  std::vector<std::string> problems;
  for (const policy::AuthorityFile& named : (*compiled)->authority_files) {
    if (auto authority = load_authority(file.parent_path(), named.path, limits)) {
      source.authorities.push_back(std::move(*authority));
    } else {
      problems.push_back(text::printable(fmt::format("{}:{}: network.upstream_ca: {}", source.path,
                                                     named.line, authority.error())));
    }
  }

  if (!problems.empty()) return failure(fmt::to_string(fmt::join(problems, "\n")));
  return source;
}

Result<std::shared_ptr<const policy::Policy>> compile_policy_file(
    const std::filesystem::path& path) {
  return load_policy(path).and_then([](PolicySource source) {
    return policy::compile(std::move(source), daemon::limits_here());
  });
}

}  // namespace tipstaff::cli
