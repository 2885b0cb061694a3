#include "adapters/http/issuer.hpp"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <chrono>

#include "adapters/os/files.hpp"
#include "tests/http/rig.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::http {
namespace {

constexpr Instant some_day = Instant{} + std::chrono::days{20'000};

/// As `openssl verify -x509_strict -purpose sslserver -attime`.
std::string strict_verdict(const Issuer& issuer, X509* leaf, Instant now) {
  const io::Bio pem{BIO_new_mem_buf(issuer.authority().c_str(), -1)};
  const io::Certificate root{PEM_read_bio_X509(pem.get(), nullptr, nullptr, nullptr)};
  const io::Owned<X509_STORE, X509_STORE_free> store{X509_STORE_new()};
  X509_STORE_add_cert(store.get(), root.get());

  const io::Owned<X509_STORE_CTX, X509_STORE_CTX_free> check{X509_STORE_CTX_new()};
  X509_STORE_CTX_init(check.get(), store.get(), leaf, nullptr);
  X509_STORE_CTX_set_flags(check.get(), X509_V_FLAG_X509_STRICT);
  X509_STORE_CTX_set_purpose(check.get(), X509_PURPOSE_SSL_SERVER);
  X509_STORE_CTX_set_time(check.get(), 0, std::chrono::system_clock::to_time_t(now));
  X509_verify_cert(check.get());
  return X509_verify_cert_error_string(X509_STORE_CTX_get_error(check.get()));
}

}  // namespace

TEST_CASE("A leaf passes strict verification for its name or address") {
  const test::ScratchFolder folder;
  Issuer issuer = Issuer::open(folder.path, some_day).value();

  for (const std::string& name : {std::string{"api.test"}, std::string(63, 'a') + ".long.test"}) {
    X509* leaf = issuer.leaf({name}, some_day);
    CHECK(strict_verdict(issuer, leaf, some_day) == "ok");
    CHECK(X509_check_host(leaf, name.c_str(), 0, X509_CHECK_FLAG_NEVER_CHECK_SUBJECT, nullptr) ==
          1);
  }
  for (const char* address : {"192.0.2.1", "2001:db8::1"}) {
    X509* leaf = issuer.leaf({address}, some_day);
    CHECK(strict_verdict(issuer, leaf, some_day) == "ok");
    CHECK(X509_check_ip_asc(leaf, address, 0) == 1);
  }
}

TEST_CASE("A leaf is kept for a while, and renewed well before it expires") {
  const test::ScratchFolder folder;
  Issuer issuer = Issuer::open(folder.path, some_day).value();
  const Host host{"api.test"};

  const io::Certificate first{X509_dup(issuer.leaf(host, some_day))};
  CHECK(X509_cmp(issuer.leaf(host, some_day + std::chrono::days{1}), first.get()) == 0);

  for (const int day : {14, 29, 31, 400, 2}) {
    const Instant now = some_day + std::chrono::days{day};
    X509* leaf = issuer.leaf(host, now);
    CHECK(strict_verdict(issuer, leaf, now) == "ok");
    CHECK(strict_verdict(issuer, leaf, now + std::chrono::days{7}) == "ok");
  }
}

TEST_CASE("Only so many leaves are kept, and the least used goes first") {
  const test::ScratchFolder folder;
  Issuer issuer = Issuer::open(folder.path, some_day).value();
  const io::Certificate used{X509_dup(issuer.leaf({"used.test"}, some_day))};
  const io::Certificate unused{X509_dup(issuer.leaf({"unused.test"}, some_day))};

  for (std::size_t count = 0; count < Issuer::most_leaves; ++count) {
    issuer.leaf({"used.test"}, some_day);
    issuer.leaf({"host" + std::to_string(count) + ".test"}, some_day);
  }
  CHECK(X509_cmp(issuer.leaf({"used.test"}, some_day), used.get()) == 0);
  CHECK(X509_cmp(issuer.leaf({"unused.test"}, some_day), unused.get()) != 0);
}

TEST_CASE("The authority lasts across restarts until it nears its end") {
  const test::ScratchFolder folder;
  const auto authority_on = [&](int day) {
    return Issuer::open(folder.path, some_day + std::chrono::days{day}).value().authority();
  };

  const std::string first = authority_on(0);
  CHECK_FALSE(test::has(first, "PRIVATE"));
  CHECK(authority_on(3000) == first);
  CHECK(authority_on(3500) != first);
}

TEST_CASE("A damaged authority is named and left as it is") {
  const test::ScratchFolder folder;
  const auto path = folder.path / "authority.key";
  REQUIRE(os::write_private_file(path, "junk"));

  const Result<Issuer> issuer = Issuer::open(folder.path, some_day);
  REQUIRE_FALSE(issuer);
  CHECK(test::has(issuer.error(), path.string()));
  CHECK(os::read_file(path).value() == "junk");
}

}  // namespace tipstaff::http
