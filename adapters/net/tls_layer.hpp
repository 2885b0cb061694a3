#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "adapters/net/openssl.hpp"

namespace tipstaff::io {

/// The TLS of one `Stream`. It never waits: it pulls what has arrived, and leaves what must be sent
/// in `sealed`, so that several records share one system call.
class TlsLayer {
 public:
  /// Fills as much of the span as it can now. Zero when there is nothing, for now or for good.
  using Source = std::function<std::size_t(std::span<char>)>;

  enum class Step : unsigned char { done, starved, closed, failed };

  /// `early` is what was received before TLS began.
  TlsLayer(Tls tls, std::string early, Source source);
  TlsLayer(const TlsLayer&) = delete;
  TlsLayer& operator=(const TlsLayer&) = delete;
  ~TlsLayer() = default;

  Step handshake();

  /// Decrypts into `space`, and shrinks it from the front by what was written.
  Step open(std::span<char>& space);

  [[nodiscard]] bool seal(std::string_view plain);
  void seal_goodbye();

  [[nodiscard]] std::string& sealed() { return sealed_; }

  /// Why the last step failed.
  [[nodiscard]] const std::string& problem() const { return problem_; }

  [[nodiscard]] SSL* native() const { return tls_.get(); }

 private:
  static const BIO_METHOD* transport();
  static int pull(BIO* bio, char* space, std::size_t size, std::size_t* count);
  static int push(BIO* bio, const char* bytes, std::size_t size, std::size_t* count);

  Step diagnose(int returned);

  std::string early_;
  Source source_;
  std::string sealed_;
  std::string problem_;
  bool starved_ = false;
  Tls tls_;
};

}  // namespace tipstaff::io
