#include "tests/http/rig.hpp"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <future>
#include <optional>
#include <stdexcept>

#include <fmt/format.h>

#include "adapters/net/socket.hpp"

namespace tipstaff::test {
namespace {

constexpr std::chrono::milliseconds patience = std::chrono::seconds{30};

void ensure(bool holds, const std::string& what) {
  if (!holds) throw std::runtime_error{what};
}

bool becomes_readable(const os::Fd& socket, std::chrono::milliseconds within) {
  pollfd watched{.fd = socket.get(), .events = POLLIN};
  return ::poll(&watched, 1, static_cast<int>(within.count())) == 1;
}

std::optional<char> next_byte(const os::Fd& socket, const std::string& so_far) {
  ensure(becomes_readable(socket, patience), "nothing came after: " + so_far);
  char byte = 0;
  if (::recv(socket.get(), &byte, 1, 0) != 1) return std::nullopt;
  return byte;
}

sockaddr_in loopback(std::uint16_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

Wire connect_to(std::uint16_t port) {
  os::Fd end{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  const sockaddr_in address = loopback(port);
  ensure(::connect(end.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0,
         "cannot connect");
  return {std::move(end)};
}

}  // namespace

void Wire::send(std::string_view bytes) const {
  ensure(::send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes),
         "cannot send");
}

std::string Wire::until(std::string_view ending) const {
  std::string text;
  while (!text.ends_with(ending)) {
    const auto byte = next_byte(socket, text);
    ensure(byte.has_value(), "closed after: " + text);
    text += byte.value_or(0);
  }
  return text;
}

std::string Wire::until_closed() const {
  std::string text;
  while (const auto byte = next_byte(socket, text)) {
    text += *byte;
  }
  return text;
}

Listener::Listener() : socket{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)} {
  const sockaddr_in address = loopback(0);
  ensure(::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
             ::listen(socket.get(), SOMAXCONN) == 0,
         "cannot listen");
  port = io::local_address(socket.get()).value().port;
}

Wire Listener::accept() const {
  ensure(becomes_readable(socket, patience), "nobody connected");
  return {os::Fd{::accept4(socket.get(), nullptr, nullptr, SOCK_CLOEXEC)}};
}

Wire Listener::connect() const {
  return connect_to(port);
}

bool Listener::has_caller() const {
  return becomes_readable(socket, {});
}

ScratchFolder::ScratchFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "tipstaff-http-XXXXXX";
  ensure(::mkdtemp(pattern.data()) != nullptr, "cannot make a folder");
  path = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

Rig::Rig(std::string_view rule, http::ProxyOptions options)
    : runtime_{actors::Runtime::start(loop_, log).value()} {
  options.keys = keys_.path;
  proxy = http::Proxy::start(loop_, *runtime_, std::move(options)).value();
  serving = proxy->serve(agent, session, {::dup(entrance_.socket.get())}).value();
  thread_ = std::thread{[this] { loop_.run(); }};

  apply(rule);
  tell(gate::OpenSession{.id = session, .by = Principal::person, .question_limit = 10});
}

Rig::~Rig() {
  loop_.stop();
  thread_.join();
  proxy.reset();
}

std::string Rig::request(std::string_view method, std::string_view path,
                         std::string_view fields) const {
  return fmt::format("{0} http://origin.test:{1}{2} HTTP/1.1\r\nHost: origin.test:{1}\r\n{3}\r\n",
                     method, origin.port, path, fields);
}

void Rig::on_loop(const std::function<void()>& work) {
  const auto done = std::make_shared<std::promise<void>>();
  loop_.post([&work, done] {
    work();
    done->set_value();
  });
  done->get_future().wait();
}

Wire Rig::visitor() const {
  return connect_to(proxy->port());
}

void Rig::tell(gate::Input input) {
  submit(gate_stream(agent), std::move(input));
}

void Rig::tell(registry::Input input) {
  submit(registry_stream(), std::move(input));
}

void Rig::submit(const Stream& stream, Input input) {
  const auto reply = std::make_shared<std::promise<Reply>>();
  on_loop([&] {
    runtime_->submit(stream, std::move(input),
                     [reply](const Reply& given) { reply->set_value(given); });
  });
  ensure(!std::holds_alternative<Refusal>(reply->get_future().get()), "the input was refused");
}

void Rig::apply(std::string_view rule, bool allow_private) {
  const PolicySource source{
      .path = "/policy.toml",
      .text = fmt::format("[network]\ndefault = 'deny'\nallow_private = [{}]\n"
                          "[network.hosts]\n'origin.test' = '127.0.0.1'\n"
                          "[[network.rule]]\nhost = 'origin.test'\n{}\n",
                          allow_private ? "'127.0.0.1'" : "", rule)};
  tell(gate::RecordPolicy{source});
  tell(gate::ApplyPolicy{policy::digest_of(source)});
}

void Rig::await(const std::function<bool(const Record&)>& wanted) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (bool found = false; !found; std::this_thread::sleep_for(std::chrono::milliseconds{1})) {
    ensure(std::chrono::steady_clock::now() < deadline, "no such record was written");
    on_loop([&] { found = std::ranges::any_of(log.records, wanted); });
  }
}

}  // namespace tipstaff::test
