// A load generator for proxies. wrk cannot speak CONNECT, and hey is slower than what it measures.
//
// Each connection repeats one GET, and every response must be a 200 with exactly the expected body.
// The clock starts once every connection has had its first response.
#include <arpa/inet.h>
#include <fmt/core.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <deque>
#include <fstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "adapters/net/openssl.hpp"
#include "adapters/os/fd.hpp"

namespace tipstaff::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int patience_seconds = 30;
constexpr std::size_t read_size = std::size_t{256} * 1024;

struct Plan {
  std::uint16_t proxy = 0;
  std::string host;
  std::uint16_t port = 0;
  std::string path;
  std::vector<std::string> headers;
  bool tunnel = false;
  bool tls = false;
  std::size_t connections = 1;
  double seconds = 1;
  /// The body is this, `repeats` times over.
  std::string pattern;
  std::size_t repeats = 1;

  [[nodiscard]] std::string authority() const { return fmt::format("{}:{}", host, port); }
  [[nodiscard]] std::size_t body_size() const { return pattern.size() * repeats; }
};

void require(bool done, const char* doing) {
  if (!done) throw std::system_error{errno, std::generic_category(), doing};
}

std::string request_of(const Plan& plan) {
  const bool whole_url = plan.proxy != 0 && !plan.tunnel && !plan.tls;
  std::string text =
      fmt::format("GET {}{} HTTP/1.1\r\nHost: {}\r\nUser-Agent: bench-load\r\nAccept: */*\r\n",
                  whole_url ? "http://" + plan.authority() : "", plan.path, plan.authority());
  for (const std::string& header : plan.headers) {
    text += header + "\r\n";
  }
  return text + "\r\n";
}

/// Its socket blocks, so it is read only when there is input or nothing else to do.
class Client {
 public:
  Client(const Plan& plan, SSL_CTX* context)
      : plan_{&plan},
        request_{request_of(plan)},
        length_field_{fmt::format("\r\nContent-Length: {}\r\n", plan.body_size())},
        socket_{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)} {
    dial(plan.proxy != 0 ? plan.proxy : plan.port);
    if (plan.proxy != 0 && (plan.tunnel || plan.tls)) open_tunnel();
    if (plan.tls) shake_hands(context);
  }

  [[nodiscard]] int fd() const { return socket_.get(); }

  void ask() {
    head_.clear();
    in_body_ = false;
    received_ = 0;
    send(request_);
  }

  /// Takes what has arrived. True once the response is whole.
  bool advance() {
    do {
      std::string_view bytes = receive();
      if (!in_body_) bytes = take_head(bytes);
      take_body(bytes);
    } while (tls_ && SSL_has_pending(tls_.get()) == 1 && !whole());
    return whole();
  }

 private:
  [[nodiscard]] bool whole() const { return in_body_ && received_ == plan_->body_size(); }

  void dial(std::uint16_t port) const {
    const int on = 1;
    const timeval patience{.tv_sec = patience_seconds};
    ::setsockopt(fd(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    ::setsockopt(fd(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);

    const sockaddr_in address{
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    require(::connect(fd(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0,
            "cannot connect");
  }

  void open_tunnel() {
    send(fmt::format("CONNECT {0} HTTP/1.1\r\nHost: {0}\r\n\r\n", plan_->authority()));
    std::string answer;
    while (!answer.ends_with("\r\n\r\n")) {
      answer += receive();
    }
    if (!answer.starts_with("HTTP/1.1 200")) throw std::runtime_error{"no tunnel: " + answer};
  }

  void shake_hands(SSL_CTX* context) {
    tls_.reset(SSL_new(context));
    SSL_set_fd(tls_.get(), fd());
    SSL_set_tlsext_host_name(tls_.get(), plan_->host.c_str());
    SSL_set1_host(tls_.get(), plan_->host.c_str());
    if (SSL_connect(tls_.get()) != 1) throw std::runtime_error{io::take_openssl_error()};
  }

  void send(std::string_view bytes) {
    const ssize_t sent = tls_ ? SSL_write(tls_.get(), bytes.data(), static_cast<int>(bytes.size()))
                              : ::send(fd(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    require(std::cmp_equal(sent, bytes.size()), "cannot send");
  }

  std::string_view receive() {
    static std::array<char, read_size> space;
    const ssize_t count = tls_ ? SSL_read(tls_.get(), space.data(), read_size)
                               : ::recv(fd(), space.data(), read_size, 0);
    if (count == 0) throw std::runtime_error{"the connection was closed after: " + head_};
    require(count > 0, "cannot receive");
    return {space.data(), static_cast<std::size_t>(count)};
  }

  /// What is left after the head.
  std::string_view take_head(std::string_view bytes) {
    const std::size_t before = head_.size();
    head_ += bytes;
    const std::size_t blank_line = head_.find("\r\n\r\n");
    if (blank_line == std::string::npos) return {};

    head_.resize(blank_line + 4);
    if (!head_.starts_with("HTTP/1.1 200") || head_.find(length_field_) == std::string::npos) {
      throw std::runtime_error{"an unexpected response: " + head_};
    }
    in_body_ = true;
    return bytes.substr(head_.size() - before);
  }

  void take_body(std::string_view bytes) {
    const std::string_view pattern = plan_->pattern;
    while (!bytes.empty()) {
      const std::string_view due = pattern.substr(received_ % pattern.size(), bytes.size());
      if (whole() || !bytes.starts_with(due)) {
        throw std::runtime_error{fmt::format("the body is wrong after {} bytes", received_)};
      }
      bytes.remove_prefix(due.size());
      received_ += due.size();
    }
  }

  const Plan* plan_;
  std::string request_;
  std::string length_field_;
  os::Fd socket_;
  io::Tls tls_;
  std::string head_;
  bool in_body_ = false;
  std::size_t received_ = 0;
};

/// How many responses came. Every request that was sent is waited for.
std::size_t repeat_until(std::deque<Client>& clients, Clock::time_point end) {
  const os::Fd poller{::epoll_create1(EPOLL_CLOEXEC)};
  for (Client& client : clients) {
    epoll_event event{.events = EPOLLIN, .data = {.ptr = &client}};
    require(::epoll_ctl(poller.get(), EPOLL_CTL_ADD, client.fd(), &event) == 0, "cannot poll");
    client.ask();
  }

  std::size_t responses = 0;
  std::array<epoll_event, 64> events{};
  for (std::size_t waiting = clients.size(); waiting > 0;) {
    const int count =
        ::epoll_wait(poller.get(), events.data(), events.size(), patience_seconds * 1000);
    if (count == 0) throw std::runtime_error{"no response came"};

    for (int index = 0; index < count; ++index) {
      Client& client = *static_cast<Client*>(events.at(index).data.ptr);
      if (!client.advance()) continue;

      ++responses;
      if (Clock::now() < end) {
        client.ask();
      } else {
        --waiting;
      }
    }
  }
  return responses;
}

void run(const Plan& plan) {
  const io::TlsContext context{SSL_CTX_new(TLS_client_method())};
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  SSL_CTX_set_read_ahead(context.get(), 1);
  SSL_CTX_set_default_read_buffer_len(context.get(), read_size);
  if (plan.tls) SSL_CTX_set_default_verify_paths(context.get());

  std::deque<Client> clients;
  while (clients.size() < plan.connections) {
    clients.emplace_back(plan, context.get());
  }
  const std::size_t untimed = repeat_until(clients, Clock::now());

  const auto start = Clock::now();
  const std::chrono::duration<double> length{plan.seconds};
  const auto end = start + duration_cast<Clock::duration>(length);
  const std::size_t timed = end > start ? repeat_until(clients, end) : 0;
  const std::chrono::duration<double> taken = Clock::now() - start;
  fmt::print("{{\"requests\": {}, \"perSecond\": {}}}\n", untimed + timed,
             static_cast<double>(timed) / taken.count());
}

}  // namespace
}  // namespace tipstaff::bench

int main(int count, char** arguments) try {
  tipstaff::bench::Plan plan;
  std::string expected;

  CLI::App app{"Repeats a GET to a server on 127.0.0.1, and checks every response"};
  app.add_option("--proxy", plan.proxy, "The proxy's port, if there is one");
  app.add_option("--host", plan.host)->required();
  app.add_option("--port", plan.port)->required();
  app.add_option("--path", plan.path)->required();
  app.add_option("--header", plan.headers);
  app.add_flag("--tunnel", plan.tunnel, "Use CONNECT even without TLS");
  app.add_flag("--tls", plan.tls, "$SSL_CERT_FILE has the roots");
  app.add_option("--connections", plan.connections)->check(CLI::PositiveNumber);
  app.add_option("--seconds", plan.seconds, "With 0, each connection makes only its first request");
  app.add_option("--expect", expected, "A file with the body")
      ->required()
      ->check(CLI::ExistingFile);
  app.add_option("--repeats", plan.repeats, "How many times over the body has that file");
  CLI11_PARSE(app, count, arguments);

  std::ifstream file{expected, std::ios::binary};
  plan.pattern.assign(std::istreambuf_iterator<char>{file}, {});
  if (plan.pattern.empty()) throw std::runtime_error{expected + " is empty"};

  tipstaff::bench::run(plan);
  return 0;
} catch (const std::exception& fault) {
  std::fputs(fault.what(), stderr);
  return 1;
}
