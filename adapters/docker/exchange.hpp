// One HTTP exchange with an engine, on a connection of its own. Every call blocks.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "adapters/os/fd.hpp"
#include "kernel/base/result.hpp"

namespace tipstaff::docker {

constexpr std::chrono::seconds usual_patience{120};

struct Call {
  std::string_view method;
  std::string target;
  /// JSON, or nothing.
  std::string body;
  /// Asks for the connection to become a process's streams.
  bool upgrade = false;
  /// The longest silence. Zero for no limit.
  std::chrono::seconds patience = usual_patience;
};

class Exchange {
 public:
  /// Sends the request, and reads the head of the response.
  static Result<Exchange> begin(const std::filesystem::path& socket, const Call& call);

  Exchange(Exchange&&) noexcept;
  ~Exchange();

  [[nodiscard]] int status() const;

  /// Passes on the body as it arrives, until it ends or `take` fails.
  Result<void> stream(const std::function<Result<void>(std::string_view)>& take);

  Result<std::string> body();

  /// After an upgrade: the connection, and what has already been read from it.
  std::pair<os::Fd, std::string> hijack();

 private:
  class Parser;

  explicit Exchange(os::Fd connection);
  Result<void> advance();

  os::Fd connection_;
  std::unique_ptr<Parser> parser_;
  std::string unparsed_;
};

}  // namespace tipstaff::docker
