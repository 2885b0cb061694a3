// Ownership of OpenSSL's objects, and its errors as text.
#pragma once

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <memory>
#include <string>

namespace tipstaff::io {

template <auto free>
struct Frees {
  template <class Object>
  void operator()(Object* object) const {
    free(object);
  }
};

template <class Object, auto free>
using Owned = std::unique_ptr<Object, Frees<free>>;

using Tls = Owned<SSL, SSL_free>;
using TlsContext = Owned<SSL_CTX, SSL_CTX_free>;
using Certificate = Owned<X509, X509_free>;
using Key = Owned<EVP_PKEY, EVP_PKEY_free>;
using Bio = Owned<BIO, BIO_free>;

/// The first of this thread's errors, which it then forgets.
inline std::string take_openssl_error() {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return reason != nullptr ? reason : "an unknown TLS error";
}

}  // namespace tipstaff::io
