#include "adapters/http/inspection.hpp"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <new>
#include <string_view>

#include <fmt/format.h>

#include "kernel/net/host.hpp"

namespace tipstaff::http {
namespace {

constexpr std::size_t most_trust_sets = 16;

/// In ALPN's wire form, the better first.
constexpr std::string_view spoken_protocols = "\x08http/1.1\x08http/1.0";

io::TlsContext new_context(const SSL_METHOD* method) {
  io::TlsContext context{SSL_CTX_new(method)};
  if (!context) throw std::bad_alloc{};

  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  return context;
}

io::Tls new_tls(SSL_CTX* context) {
  io::Tls tls{SSL_new(context)};
  if (!tls) throw std::bad_alloc{};
  return tls;
}

int choose_protocol(SSL* /*tls*/, const unsigned char** chosen, unsigned char* chosen_size,
                    const unsigned char* offered, unsigned offered_size, void* /*unused*/) {
  const int found =
      SSL_select_next_proto(const_cast<unsigned char**>(chosen), chosen_size,
                            reinterpret_cast<const unsigned char*>(spoken_protocols.data()),
                            spoken_protocols.size(), offered, offered_size);
  return found == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_ALERT_FATAL;
}

Result<void> trust(SSL_CTX* context, const Authority& authority) {
  const io::Bio in{BIO_new_mem_buf(authority.pem.data(), static_cast<int>(authority.pem.size()))};
  bool any = false;
  while (const io::Certificate root{PEM_read_bio_X509(in.get(), nullptr, nullptr, nullptr)}) {
    any = X509_STORE_add_cert(SSL_CTX_get_cert_store(context), root.get()) == 1 || any;
  }

  ERR_clear_error();
  if (!any) return failure(fmt::format("{} holds no certificate", authority.path));
  return {};
}

Result<io::TlsContext> new_verifier(std::span<const Authority> authorities) {
  io::TlsContext context = new_context(TLS_client_method());
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  SSL_CTX_set_default_verify_paths(context.get());

  // As in curl, what a person named is trusted even if it is an intermediate.
  X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context.get()), X509_V_FLAG_PARTIAL_CHAIN);

  for (const Authority& authority : authorities) {
    if (auto added = trust(context.get(), authority); !added) return failure(added.error());
  }
  return context;
}

bool expect_host(SSL* tls, const Host& host) {
  const char* const text = host.text.c_str();
  if (net::is_address(host)) return X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls), text) == 1;

  SSL_set_hostflags(tls, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
  return SSL_set_tlsext_host_name(tls, text) == 1 && SSL_set1_host(tls, text) == 1;
}

}  // namespace

Inspection::Inspection(const actors::Loop& clock, Issuer issuer)
    : clock_{&clock}, issuer_{std::move(issuer)}, server_{new_context(TLS_server_method())} {
  SSL_CTX_set_app_data(server_.get(), this);
  SSL_CTX_set_alpn_select_cb(server_.get(), choose_protocol, nullptr);
  SSL_CTX_set_mode(server_.get(), SSL_MODE_NO_AUTO_CHAIN);

  // A resumed session would carry the server name of another tunnel.
  SSL_CTX_set_options(server_.get(), SSL_OP_NO_TICKET);
  SSL_CTX_set_num_tickets(server_.get(), 0);
}

int Inspection::choose_certificate(SSL* tls, void* host) try {
  auto& self = *static_cast<Inspection*>(SSL_CTX_get_app_data(SSL_get_SSL_CTX(tls)));
  const Host name =
      net::parse_host(server_name(tls).value_or("")).value_or(*static_cast<const Host*>(host));

  return static_cast<int>(SSL_use_certificate(tls, self.issuer_.leaf(name, self.clock_->now())) ==
                              1 &&
                          SSL_use_PrivateKey(tls, self.issuer_.leaf_key()) == 1);
} catch (const std::exception&) {
  // It cannot cross OpenSSL's frames. The handshake fails instead.
  return 0;
}

io::Tls Inspection::toward_client(const Host& host) {
  io::Tls tls = new_tls(server_.get());
  SSL_set_cert_cb(tls.get(), choose_certificate, const_cast<Host*>(&host));
  SSL_set_accept_state(tls.get());
  return tls;
}

Result<io::Tls> Inspection::toward_origin(const Host& host,
                                          std::span<const Authority> authorities) {
  std::string trusted;
  for (const Authority& authority : authorities) {
    trusted += fmt::format("{}:{}", authority.pem.size(), authority.pem);
  }

  auto known = clients_.find(trusted);
  if (known == clients_.end()) {
    Result<io::TlsContext> context = new_verifier(authorities);
    if (!context) return failure(context.error());

    if (clients_.size() == most_trust_sets) clients_.clear();
    known = clients_.emplace(std::move(trusted), std::move(*context)).first;
  }

  io::Tls tls = new_tls(known->second.get());
  if (!expect_host(tls.get(), host)) return failure(io::take_openssl_error());
  SSL_set_connect_state(tls.get());
  return tls;
}

std::optional<std::string> server_name(const SSL* tls) {
  const char* name = SSL_get_servername(tls, TLSEXT_NAMETYPE_host_name);
  if (name == nullptr) return std::nullopt;
  return name;
}

}  // namespace tipstaff::http
