#include "adapters/net/tls_layer.hpp"

#include <new>
#include <utility>

#include "kernel/base/limits.hpp"

namespace tipstaff::io {
namespace {

constexpr std::size_t read_ahead = 64 * kibibyte;

/// A peer can provoke alerts without ever reading them.
constexpr std::size_t most_unsent = mebibyte;

long control_transport(BIO* /*bio*/, int command, long /*number*/, void* /*pointer*/) {
  return command == BIO_CTRL_FLUSH ? 1 : 0;
}

}  // namespace

TlsLayer::TlsLayer(Tls tls, std::string early, Source source)
    : early_{std::move(early)}, source_{std::move(source)}, tls_{std::move(tls)} {
  BIO* bio = BIO_new(transport());
  if (bio == nullptr) throw std::bad_alloc{};

  BIO_set_data(bio, this);
  BIO_set_init(bio, 1);
  SSL_set_bio(native(), bio, bio);
  SSL_set_read_ahead(native(), 1);
  SSL_set_default_read_buffer_len(native(), read_ahead);
}

const BIO_METHOD* TlsLayer::transport() {
  static const auto method = [] {
    Owned<BIO_METHOD, BIO_meth_free> made{
        BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "stream")};
    if (!made) throw std::bad_alloc{};

    BIO_meth_set_read_ex(made.get(), pull);
    BIO_meth_set_write_ex(made.get(), push);
    BIO_meth_set_ctrl(made.get(), control_transport);
    return made;
  }();
  return method.get();
}

int TlsLayer::pull(BIO* bio, char* space, std::size_t size, std::size_t* count) {
  auto& self = *static_cast<TlsLayer*>(BIO_get_data(bio));
  BIO_clear_retry_flags(bio);

  if (self.early_.empty()) {
    *count = self.source_({space, size});
  } else {
    *count = self.early_.copy(space, size);
    self.early_.erase(0, *count);
  }
  if (*count > 0) return 1;

  self.starved_ = true;
  BIO_set_retry_read(bio);
  return 0;
}

int TlsLayer::push(BIO* bio, const char* bytes, std::size_t size, std::size_t* count) {
  auto& self = *static_cast<TlsLayer*>(BIO_get_data(bio));
  if (self.sealed_.size() > most_unsent) return 0;

  self.sealed_.append(bytes, size);
  *count = size;
  return 1;
}

TlsLayer::Step TlsLayer::diagnose(int returned) {
  if (std::exchange(starved_, false)) return Step::starved;

  const bool closed = SSL_get_error(native(), returned) == SSL_ERROR_ZERO_RETURN;
  problem_ = closed ? "the connection was closed" : take_openssl_error();
  if (const long verified = SSL_get_verify_result(native()); verified != X509_V_OK) {
    problem_ += std::string{": "} + X509_verify_cert_error_string(verified);
  }
  return closed ? Step::closed : Step::failed;
}

TlsLayer::Step TlsLayer::handshake() {
  const int returned = SSL_do_handshake(native());
  return returned == 1 ? Step::done : diagnose(returned);
}

TlsLayer::Step TlsLayer::open(std::span<char>& space) {
  while (!space.empty()) {
    std::size_t count = 0;
    if (SSL_read_ex(native(), space.data(), space.size(), &count) != 1) return diagnose(0);
    space = space.subspan(count);
  }
  return Step::done;
}

bool TlsLayer::seal(std::string_view plain) {
  std::size_t count = 0;
  if (plain.empty() || SSL_write_ex(native(), plain.data(), plain.size(), &count) == 1) return true;

  problem_ = take_openssl_error();
  starved_ = false;
  return false;
}

void TlsLayer::seal_goodbye() {
  // A second call would read, and so take input from under the stream.
  if ((SSL_get_shutdown(native()) & SSL_SENT_SHUTDOWN) != 0) return;
  if (SSL_shutdown(native()) < 0) ERR_clear_error();
}

}  // namespace tipstaff::io
