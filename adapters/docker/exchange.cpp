#include "adapters/docker/exchange.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/error.hpp>

#include <array>
#include <cerrno>
#include <cstring>

#include "adapters/os/files.hpp"
#include "kernel/base/limits.hpp"

namespace tipstaff::docker {
namespace {

namespace beast = boost::beast;

constexpr std::size_t longest_answer = 16 * mebibyte;

tl::unexpected<std::string> unreachable(const std::filesystem::path& socket) {
  if (errno == EACCES) {
    return failure(fmt::format(
        "you may not use the Docker engine at {}. Join the group that owns it, or use bubblewrap",
        socket.string()));
  }
  return failure(fmt::format(
      "no Docker engine answers at {}: {}. Start one, or name its socket in $DOCKER_HOST or under "
      "[docker] in the settings",
      socket.string(), std::strerror(errno)));
}

Result<os::Fd> dial(const std::filesystem::path& socket, std::chrono::seconds patience) {
  // Its own path may be too long for an address.
  const os::Fd file{::open(socket.c_str(), O_PATH | O_CLOEXEC)};
  if (!file) return unreachable(socket);
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format_to(address.sun_path, "/proc/self/fd/{}", file.get());

  os::Fd connection{::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  const timeval limit{.tv_sec = patience.count()};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    ::setsockopt(connection.get(), SOL_SOCKET, option, &limit, sizeof limit);
  }
  if (::connect(connection.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    return unreachable(socket);
  }
  return connection;
}

std::string request_text(const Call& call) {
  return fmt::format(
      "{} {} HTTP/1.1\r\nHost: docker\r\n{}\r\nContent-Type: application/json\r\n"
      "Content-Length: {}\r\n\r\n{}",
      call.method, call.target,
      call.upgrade ? "Connection: Upgrade\r\nUpgrade: tcp" : "Connection: close", call.body.size(),
      call.body);
}

}  // namespace

class Exchange::Parser final : public beast::http::basic_parser<false> {
 public:
  Parser() { body_limit(boost::none); }

  int status = 0;
  /// What has come of the body, and has not been taken.
  std::string piece;

 private:
  using Text = beast::string_view;
  using Error = beast::error_code;

  void on_request_impl(beast::http::verb, Text, Text, int, Error&) override {}
  void on_response_impl(int code, Text, int, Error&) override { status = code; }
  void on_field_impl(beast::http::field, Text, Text, Error&) override {}
  void on_header_impl(Error&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Error&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Error&) override {}
  void on_finish_impl(Error&) override {}

  std::size_t on_body_impl(Text body, Error&) override {
    piece.append(body.data(), body.size());
    return body.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t, Text body, Error& error) override {
    return on_body_impl(body, error);
  }
#if BOOST_VERSION >= 109000
  void on_trailer_field_impl(beast::http::field, Text, Text, Error&) override {}
#endif
};

Exchange::Exchange(os::Fd connection)
    : connection_{std::move(connection)}, parser_{std::make_unique<Parser>()} {}
Exchange::Exchange(Exchange&&) noexcept = default;
Exchange::~Exchange() = default;

Result<Exchange> Exchange::begin(const std::filesystem::path& socket, const Call& call) {
  auto connection = dial(socket, call.patience);
  if (!connection) return failure(connection.error());
  const auto sent = os::write_all(connection->get(), "the Docker engine", request_text(call));
  if (!sent) return failure(sent.error());

  Exchange exchange{std::move(*connection)};
  while (!exchange.parser_->is_header_done()) {
    if (auto advanced = exchange.advance(); !advanced) return failure(advanced.error());
  }
  return exchange;
}

int Exchange::status() const {
  return parser_->status;
}

/// Parses one more part, or else reads more.
Result<void> Exchange::advance() {
  if (!unparsed_.empty()) {
    beast::error_code error;
    unparsed_.erase(
        0, parser_->put(boost::asio::const_buffer{unparsed_.data(), unparsed_.size()}, error));
    if (!error) return {};
    if (error != beast::http::error::need_more) {
      return failure("the Docker engine's answer is not HTTP: " + error.message());
    }
  }

  std::array<char, 16 * kibibyte> buffer{};
  const auto size = TEMP_FAILURE_RETRY(::read(connection_.get(), buffer.data(), buffer.size()));
  if (size < 0 && errno == EAGAIN) return failure("the Docker engine did not answer in time");
  if (size < 0) return os::system_failure("reading from the Docker engine");
  unparsed_.append(buffer.data(), size);
  if (size > 0) return {};

  beast::error_code error;
  if (parser_->is_header_done()) parser_->put_eof(error);
  if (!parser_->is_done()) return failure("the Docker engine hung up before it had answered");
  return {};
}

Result<void> Exchange::stream(const std::function<Result<void>(std::string_view)>& take) {
  while (!parser_->is_done()) {
    auto taken = advance().and_then([&] { return take(std::exchange(parser_->piece, {})); });
    if (!taken) return taken;
  }
  return {};
}

Result<std::string> Exchange::body() {
  std::string whole;
  const auto gather = [&](std::string_view piece) -> Result<void> {
    if (whole.append(piece).size() <= longest_answer) return {};
    return failure("the Docker engine's answer is too long");
  };
  return stream(gather).map([&] { return std::move(whole); });
}

std::pair<os::Fd, std::string> Exchange::hijack() {
  return {std::move(connection_), std::move(unparsed_)};
}

}  // namespace tipstaff::docker
