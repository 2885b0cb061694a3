#include "adapters/docker/engine.hpp"

#include <fmt/core.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include <algorithm>
#include <charconv>
#include <map>

#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::docker {
namespace {

namespace json = boost::json;

// Versions 1.N of the API. The oldest is that of Docker 19.03.
constexpr int oldest_version = 40;
constexpr int newest_version = 52;

constexpr int redirected = 301;
constexpr int not_found = 404;
constexpr int conflict = 409;

/// Null where the answer has nothing of the kind.
const json::value& field(const json::value& answer, std::string_view pointer) {
  static const json::value nothing;
  boost::system::error_code missing;
  const json::value* found = answer.find_pointer(pointer, missing);
  return found == nullptr ? nothing : *found;
}

std::string text_of(const json::value& value) {
  return value.is_string() ? std::string{value.get_string()} : "";
}

std::vector<std::string> texts_of(const json::value& value) {
  std::vector<std::string> texts;
  if (const json::array* list = value.if_array()) {
    std::ranges::transform(*list, std::back_inserter(texts), text_of);
  }
  return texts;
}

int number_of(const json::value& value) {
  return value.is_int64() ? static_cast<int>(value.get_int64()) : 0;
}

json::value parse_or_null(std::string_view text) {
  boost::system::error_code malformed;
  return json::parse(text, malformed);
}

Result<json::value> json_of(Exchange exchange) {
  return exchange.body().map(parse_or_null);
}

void discard(const Exchange& /*exchange*/) {}

std::string escaped(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const bool plain = text::is_alphanumeric(c) || text::has_any_of({&c, 1}, "-_.:@/");
    encoded += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return encoded;
}

std::optional<int> minor_version(std::string_view text) {
  int minor = 0;
  if (!text.starts_with("1.")) return std::nullopt;
  const auto parsed = std::from_chars(text.data() + 2, text.data() + text.size(), minor);
  return parsed.ec == std::errc{} ? std::optional{minor} : std::nullopt;
}

Streams streams_of(Exchange& exchange, bool terminal) {
  auto [connection, early] = exchange.hijack();
  return {std::move(connection), std::move(early), terminal};
}

/// Turns the lines of a pull into one for each change, and for each tenth of a layer.
class PullReport {
 public:
  explicit PullReport(const std::function<void(const std::string&)>& progress)
      : progress_{progress} {}

  Result<void> take(std::string_view piece) {
    unread_ += piece;
    for (auto end = unread_.find('\n'); end != std::string::npos; end = unread_.find('\n')) {
      const json::value line = parse_or_null(std::string_view{unread_}.substr(0, end));
      unread_.erase(0, end + 1);
      if (auto told = tell(line); !told) return told;
    }
    return {};
  }

 private:
  Result<void> tell(const json::value& line) {
    for (const char* place : {"/errorDetail/message", "/error"}) {
      const std::string error = text_of(field(line, place));
      if (!error.empty()) return failure(text::printable(error));
    }

    std::string step = text_of(field(line, "/status"));
    const auto* done = field(line, "/progressDetail/current").if_int64();
    const auto* total = field(line, "/progressDetail/total").if_int64();
    if (done != nullptr && total != nullptr && *total >= 10) {
      step += fmt::format(" {}%", std::min<std::int64_t>(*done / (*total / 10), 10) * 10);
    }

    const std::string layer = text_of(field(line, "/id"));
    if (step.empty() || std::exchange(last_[layer], step) == step) return {};
    progress_(text::printable(layer.empty() ? step : layer + ": " + step));
    return {};
  }

  const std::function<void(const std::string&)>& progress_;
  std::string unread_;
  std::map<std::string, std::string> last_;
};

}  // namespace

Result<Engine> Engine::connect(std::filesystem::path socket, std::chrono::seconds patience) {
  const Call call{.method = "GET", .target = "/version", .patience = patience};
  const auto answer = Exchange::begin(socket, call).and_then(json_of);
  if (!answer) return failure(answer.error());

  const auto most = minor_version(text_of(field(*answer, "/ApiVersion")));
  if (!most) return failure(fmt::format("what answers at {} is no Docker engine", socket.string()));
  const int least = minor_version(text_of(field(*answer, "/MinAPIVersion"))).value_or(0);

  const int version = std::min(*most, newest_version);
  if (version < std::max(least, oldest_version)) {
    return failure(fmt::format(
        "the Docker engine speaks versions 1.{} to 1.{} of its API, and Tipstaff 1.{} to 1.{}. "
        "Upgrade {}",
        least, *most, oldest_version, newest_version,
        version < oldest_version ? "Docker" : "Tipstaff"));
  }
  return Engine{std::move(socket), fmt::format("1.{}", version)};
}

Result<Exchange> Engine::ask(Call call, std::initializer_list<int> tolerated) const {
  call.target = "/v" + version_ + call.target;
  auto exchange = Exchange::begin(socket_, call);
  if (!exchange) return exchange;
  const int status = exchange->status();
  if (status < 400 || std::ranges::count(tolerated, status) != 0) return exchange;

  const std::string said = text_of(field(parse_or_null(exchange->body().value_or("")), "/message"));
  return failure("Docker says: " +
                 (said.empty() ? fmt::format("status {}", status) : text::printable(said)));
}

Result<std::optional<Image>> Engine::find_image(const std::string& name) const {
  auto exchange = ask({"GET", "/images/" + escaped(name) + "/json"}, {not_found});
  if (!exchange) return failure(exchange.error());
  if (exchange->status() == not_found) return std::nullopt;
  // So the engine answers a path with "//" or ".." in it.
  if (exchange->status() == redirected) {
    return failure(text::quote(name) + " is not the name of an image");
  }

  return json_of(std::move(*exchange)).map([](const json::value& answer) {
    Image image{text_of(field(answer, "/Id")), texts_of(field(answer, "/Config/Env"))};
    if (const json::object* volumes = field(answer, "/Config/Volumes").if_object()) {
      for (const auto& volume : *volumes) {
        image.volumes.emplace_back(volume.key());
      }
    }
    return std::optional{std::move(image)};
  });
}

Result<void> Engine::pull(const std::string& name,
                          const std::function<void(const std::string&)>& progress) const {
  auto exchange = ask({.method = "POST",
                       .target = "/images/create?fromImage=" + escaped(name),
                       .patience = std::chrono::minutes{10}});
  if (!exchange) return failure(exchange.error());

  PullReport report{progress};
  return exchange->stream([&](std::string_view piece) { return report.take(piece); });
}

Result<void> Engine::create(const std::string& name, const Container& container) const {
  const auto answer = ask({"POST", "/containers/create?name=" + escaped(name), describe(container)})
                          .and_then(json_of);
  if (!answer) return failure(answer.error());

  for (const std::string& warning : texts_of(field(*answer, "/Warnings"))) {
    if (warning.find("discarded") == std::string::npos) continue;
    return failure("Docker cannot keep to the sandbox's limits: " + text::printable(warning));
  }
  return {};
}

Result<Streams> Engine::attach(const std::string& container) const {
  return ask({.method = "POST",
              .target = "/containers/" + escaped(container) + "/attach?stream=1&stdout=1&stderr=1",
              .upgrade = true})
      .map([](Exchange exchange) { return streams_of(exchange, false); });
}

Result<void> Engine::start(const std::string& container) const {
  return ask({"POST", "/containers/" + escaped(container) + "/start"}).map(discard);
}

Result<ContainerState> Engine::wait(const std::string& container) const {
  return ask({.method = "POST",
              .target = "/containers/" + escaped(container) + "/wait",
              .patience = {}})
      .and_then(json_of)
      .and_then([&](const json::value&) { return inspect(container); });
}

Result<ContainerState> Engine::inspect(const std::string& container) const {
  return ask({"GET", "/containers/" + escaped(container) + "/json"})
      .and_then(json_of)
      .map([](const json::value& answer) {
        return ContainerState{.running = field(answer, "/State/Running") == true,
                              .out_of_memory = field(answer, "/State/OOMKilled") == true,
                              .status = number_of(field(answer, "/State/ExitCode"))};
      });
}

Result<void> Engine::kill(const std::string& container) const {
  return ask({"POST", "/containers/" + escaped(container) + "/kill"}, {not_found, conflict})
      .map(discard);
}

Result<void> Engine::remove(const std::string& container) const {
  return ask({"DELETE", "/containers/" + escaped(container) + "?force=1&v=1"}, {not_found})
      .map(discard);
}

Result<std::vector<std::string>> Engine::labelled(const std::string& label) const {
  const std::string filters = json::serialize(json::object{{"label", json::array{label}}});
  const auto answer =
      ask({"GET", "/containers/json?all=1&filters=" + escaped(filters)}).and_then(json_of);
  if (!answer) return failure(answer.error());
  if (!answer->is_array()) return failure("the Docker engine gave no list of containers");

  std::vector<std::string> names;
  for (const json::value& container : answer->get_array()) {
    const std::string name = text_of(field(container, "/Names/0"));
    if (name.starts_with('/')) names.push_back(name.substr(1));
  }
  return names;
}

Result<Execution> Engine::exec(const std::string& container,
                               const std::vector<std::string>& command, bool terminal) const {
  const json::object wanted{{"Cmd", json::array(command.begin(), command.end())},
                            {"AttachStdin", true},
                            {"AttachStdout", true},
                            {"AttachStderr", true},
                            {"Tty", terminal}};
  const auto made =
      ask({"POST", "/containers/" + escaped(container) + "/exec", json::serialize(wanted)})
          .and_then(json_of);
  if (!made) return failure(made.error());

  const std::string id = text_of(field(*made, "/Id"));
  return ask({.method = "POST",
              .target = "/exec/" + escaped(id) + "/start",
              .body = json::serialize(json::object{{"Tty", terminal}}),
              .upgrade = true,
              .patience = {}})
      .map([&](Exchange exchange) { return Execution{id, streams_of(exchange, terminal)}; });
}

Result<void> Engine::resize(const Execution& execution, unsigned rows, unsigned columns) const {
  return ask({"POST",
              fmt::format("/exec/{}/resize?h={}&w={}", escaped(execution.id), rows, columns)})
      .map(discard);
}

Result<std::optional<int>> Engine::status_of(const Execution& execution) const {
  return ask({"GET", "/exec/" + escaped(execution.id) + "/json"})
      .and_then(json_of)
      .map([](const json::value& answer) {
        const json::value& status = field(answer, "/ExitCode");
        const bool ended = field(answer, "/Running") != true && status.is_int64();
        return ended ? std::optional{number_of(status)} : std::nullopt;
      });
}

}  // namespace tipstaff::docker
