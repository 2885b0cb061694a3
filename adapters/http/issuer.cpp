#include "adapters/http/issuer.hpp"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <chrono>
#include <stdexcept>

#include <fmt/format.h>

#include "adapters/os/files.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/net/host.hpp"

namespace tipstaff::http {
namespace {

using std::chrono::days;

constexpr days authority_life{3650};
constexpr days authority_margin{365};
constexpr days leaf_life{30};
constexpr days leaf_renewal{15};

/// For clients whose clock is behind.
constexpr days backdating{1};

/// RFC 5280's bound. Clients match the alternative name, so a longer host goes without.
constexpr std::size_t longest_common_name = 64;

/// With sound inputs, OpenSSL fails here only for want of memory.
void insist(bool succeeded) {
  if (!succeeded)
    throw std::runtime_error{"cannot make a certificate: " + io::take_openssl_error()};
}

std::time_t seconds_of(Instant instant) {
  return std::chrono::floor<std::chrono::seconds>(instant).time_since_epoch().count();
}

io::Key new_key() {
  io::Key key{EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256")};
  insist(key != nullptr);
  return key;
}

void add_to_subject(X509* certificate, const char* field, const std::string& value) {
  insist(X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), field, MBSTRING_ASC,
                                    reinterpret_cast<const unsigned char*>(value.c_str()), -1, -1,
                                    0) == 1);
}

void extend(X509* certificate, X509* issuer, int extension, const std::string& value) {
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, certificate, nullptr, nullptr, 0);
  const io::Owned<X509_EXTENSION, X509_EXTENSION_free> made{
      X509V3_EXT_conf_nid(nullptr, &context, extension, value.c_str())};
  insist(made && X509_add_ext(certificate, made.get(), -1) == 1);
}

io::Certificate draft(EVP_PKEY* key, const std::string& name, Instant now, days life) {
  io::Certificate certificate{X509_new()};
  const io::Owned<BIGNUM, BN_free> serial{BN_new()};
  X509* const raw = certificate.get();
  insist(certificate && serial);

  insist(X509_set_version(raw, X509_VERSION_3) == 1);
  insist(BN_rand(serial.get(), 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) == 1);
  insist(BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(raw)) != nullptr);
  insist(ASN1_TIME_set(X509_getm_notBefore(raw), seconds_of(now - backdating)) != nullptr);
  insist(ASN1_TIME_set(X509_getm_notAfter(raw), seconds_of(now + life)) != nullptr);
  insist(X509_set_pubkey(raw, key) == 1);

  add_to_subject(raw, "O", "Tipstaff");
  if (name.size() <= longest_common_name) add_to_subject(raw, "CN", name);
  return certificate;
}

void sign(X509* certificate, X509* issuer, EVP_PKEY* key) {
  insist(X509_set_issuer_name(certificate, X509_get_subject_name(issuer)) == 1);
  extend(certificate, issuer, NID_subject_key_identifier, "hash");
  extend(certificate, issuer, NID_authority_key_identifier, "keyid:always");
  insist(X509_sign(certificate, key, EVP_sha256()) > 0);
}

io::Certificate new_authority(EVP_PKEY* key, Instant now) {
  // Two homes on one machine must not share a name, or a client that trusts both confuses them.
  const std::string name = "Tipstaff local authority " + hex(os::random_bytes(4));
  io::Certificate authority = draft(key, name, now, authority_life);
  X509* const raw = authority.get();

  extend(raw, raw, NID_basic_constraints, "critical,CA:TRUE,pathlen:0");
  extend(raw, raw, NID_key_usage, "critical,keyCertSign,cRLSign");
  sign(raw, raw, key);
  return authority;
}

/// The key, if one is given, comes first.
std::string pem_of(X509* certificate, EVP_PKEY* key = nullptr) {
  const io::Bio out{BIO_new(BIO_s_mem())};
  insist(out != nullptr);
  if (key != nullptr) {
    insist(PEM_write_bio_PrivateKey(out.get(), key, nullptr, nullptr, 0, nullptr, nullptr) == 1);
  }
  insist(PEM_write_bio_X509(out.get(), certificate) == 1);

  char* text = nullptr;
  const long size = BIO_get_mem_data(out.get(), &text);
  return {text, static_cast<std::size_t>(size)};
}

}  // namespace

Result<Issuer> Issuer::open(const std::filesystem::path& folder, Instant now) {
  const std::filesystem::path path = folder / "authority.key";

  if (std::error_code unknown; std::filesystem::exists(path, unknown) || unknown) {
    const Result<std::string> text = os::read_file(path);
    if (!text) return failure(text.error());

    const io::Bio in{BIO_new_mem_buf(text->data(), static_cast<int>(text->size()))};
    io::Key key{PEM_read_bio_PrivateKey(in.get(), nullptr, nullptr, nullptr)};
    io::Certificate authority{PEM_read_bio_X509(in.get(), nullptr, nullptr, nullptr)};
    if (!key || !authority || X509_check_private_key(authority.get(), key.get()) != 1) {
      return failure(fmt::format("{} is damaged ({}); remove it, and a new authority is made",
                                 path.string(), io::take_openssl_error()));
    }

    std::time_t needed_until = seconds_of(now + authority_margin);
    if (X509_cmp_time(X509_get0_notAfter(authority.get()), &needed_until) > 0) {
      return Issuer{std::move(key), std::move(authority)};
    }
  }

  io::Key key = new_key();
  io::Certificate authority = new_authority(key.get(), now);
  const Result<void> stored = os::make_private_folder(folder).and_then(
      [&] { return os::write_private_file(path, pem_of(authority.get(), key.get())); });
  if (!stored) return failure(stored.error());
  return Issuer{std::move(key), std::move(authority)};
}

Issuer::Issuer(io::Key key, io::Certificate authority)
    : key_{std::move(key)},
      authority_{std::move(authority)},
      authority_pem_{pem_of(authority_.get())},
      leaf_key_{new_key()} {}

io::Certificate Issuer::mint(const Host& host, Instant now) const {
  io::Certificate leaf = draft(leaf_key_.get(), host.text, now, leaf_life);
  X509* const issuer = authority_.get();

  // A canonical host has no comma, so it cannot add a second name.
  const std::string name = (net::is_address(host) ? "IP:" : "DNS:") + host.text;
  extend(leaf.get(), issuer, NID_subject_alt_name, name);
  extend(leaf.get(), issuer, NID_basic_constraints, "critical,CA:FALSE");
  extend(leaf.get(), issuer, NID_key_usage, "critical,digitalSignature");
  extend(leaf.get(), issuer, NID_ext_key_usage, "serverAuth");
  sign(leaf.get(), issuer, key_.get());
  return leaf;
}

X509* Issuer::leaf(const Host& host, Instant now) {
  if (const auto known = by_host_.find(host); known != by_host_.end()) {
    leaves_.splice(leaves_.begin(), leaves_, known->second);
  } else {
    leaves_.push_front({host, mint(host, now), now});
    by_host_[host] = leaves_.begin();
  }

  if (leaves_.size() > most_leaves) {
    by_host_.erase(leaves_.back().host);
    leaves_.pop_back();
  }

  Leaf& leaf = leaves_.front();
  if (now < leaf.made || now >= leaf.made + leaf_renewal) leaf = {host, mint(host, now), now};
  return leaf.certificate.get();
}

}  // namespace tipstaff::http
