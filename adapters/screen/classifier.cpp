#include "adapters/screen/classifier.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "adapters/net/resolver.hpp"
#include "adapters/net/stream.hpp"
#include "kernel/net/host.hpp"
#include "kernel/text/printable.hpp"
#include "kernel/text/time.hpp"

namespace tipstaff::screen {
namespace {

namespace beast = boost::beast;

constexpr std::size_t longest_answer = 64 * kibibyte;
constexpr std::size_t longest_screen_failure = 300;

io::Task<Result<std::string>> read_answer(io::Stream& stream) {
  beast::http::response_parser<beast::http::string_body> parser;
  parser.eager(true);
  parser.body_limit(longest_answer);

  while (!parser.is_done()) {
    const bool more = co_await stream.fill();
    if (!more && !parser.is_header_done()) co_return failure("it hung up without an answer");

    beast::error_code error;
    const std::string_view bytes = stream.buffered();
    if (more) {
      stream.consume(parser.put(boost::asio::buffer(bytes.data(), bytes.size()), error));
    } else {
      parser.put_eof(error);
    }
    if (error && error != beast::http::error::need_more) {
      co_return failure("its answer is not HTTP: " + error.message());
    }
  }

  const unsigned status = parser.get().result_int();
  if (status != 200) co_return failure(fmt::format("it answered with the status {}", status));
  co_return std::move(parser.get().body());
}

class HttpClassifier final : public actors::Classifier {
 public:
  HttpClassifier(io::Loop& loop, content::ScreenSettings settings)
      : loop_{loop}, settings_{std::move(settings)}, resolver_{loop, {}} {
    if (!settings_.url.secure) return;

    tls_.reset(SSL_CTX_new(TLS_client_method()));
    if (!tls_) throw std::bad_alloc{};
    SSL_CTX_set_min_proto_version(tls_.get(), TLS1_2_VERSION);
    SSL_CTX_set_verify(tls_.get(), SSL_VERIFY_PEER, nullptr);
    SSL_CTX_set_default_verify_paths(tls_.get());
  }

  void classify(std::shared_ptr<const std::string> text,
                std::function<void(gate::Opinion)> done) override {
    tasks_.spawn(give_opinion(std::move(text), std::move(done)));
  }

 private:
  using Classified = Result<content::Classification>;

  io::Task<> give_opinion(std::shared_ptr<const std::string> text,
                          std::function<void(gate::Opinion)> done) {
    gate::Opinion opinion{.when_injection = settings_.when_injection,
                          .when_down = settings_.when_down};
    const auto asked = co_await io::within(loop_, settings_.timeout, ask_each(*text, opinion));
    if (!asked) {
      opinion.failure = "it did not answer within " + text::format_duration(settings_.timeout);
    } else if (!*asked) {
      opinion.failure = text::printable(asked->error(), longest_screen_failure);
    }
    loop_.post([done = std::move(done), opinion] { done(opinion); });
  }

  io::Task<Result<void>> ask_each(std::string_view text, gate::Opinion& opinion) {
    const std::vector<std::string_view> pieces = content::pieces_to_classify(text);
    for (const std::string_view piece : pieces) {
      const Classified classified = co_await ask(piece);
      if (!classified) co_return failure(classified.error());

      opinion.permille = std::max(opinion.permille, classified->permille);
      opinion.injection = classified->injection;
      if (opinion.injection) break;
    }
    co_return Result<void>{};
  }

  io::Task<Classified> ask(std::string_view piece) {
    const Request& url = settings_.url;
    const io::Addresses addresses = co_await resolver_.resolve(url.host.text);
    if (!addresses) co_return failure(addresses.error());
    Result<io::Dialled> dialled = co_await io::dial(loop_, *addresses, url.port);
    if (!dialled) co_return failure(dialled.error());

    io::Stream stream{std::move(dialled->socket)};
    if (url.secure) {
      io::Tls tls = expecting(url.host);
      if (!tls) co_return failure(io::take_openssl_error());
      const Result<void> secured = co_await stream.secure(std::move(tls));
      if (!secured) co_return failure(secured.error());
    }

    const std::string body = content::classifier_question(piece);
    stream.queued() = fmt::format(
        "POST {}{} HTTP/1.1\r\nHost: {}\r\nContent-Type: application/json\r\n"
        "Content-Length: {}\r\nConnection: close\r\n\r\n",
        url.path, url.query ? "?" + *url.query : "",
        net::to_string(net::Endpoint{url.host, url.port}), body.size());
    const bool sent = co_await stream.send(body);
    if (!sent) co_return failure(stream.problem());

    const Result<std::string> answer = co_await read_answer(stream);
    co_return answer.and_then(content::read_classifier_answer);
  }

  /// Null when it cannot be set up.
  [[nodiscard]] io::Tls expecting(const Host& host) const {
    io::Tls tls{SSL_new(tls_.get())};
    const char* const name = host.text.c_str();
    if (!tls || SSL_set1_host(tls.get(), name) != 1) return nullptr;
    if (!net::is_address(host) && SSL_set_tlsext_host_name(tls.get(), name) != 1) return nullptr;
    SSL_set_connect_state(tls.get());
    return tls;
  }

  io::Loop& loop_;
  content::ScreenSettings settings_;
  io::TlsContext tls_;
  io::Resolver resolver_;
  io::Tasks tasks_;
};

}  // namespace

std::unique_ptr<actors::Classifier> http_classifier(io::Loop& loop,
                                                    content::ScreenSettings settings) {
  return std::make_unique<HttpClassifier>(loop, std::move(settings));
}

}  // namespace tipstaff::screen
