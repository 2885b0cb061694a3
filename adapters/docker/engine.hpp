// The Docker Engine API, on a Unix socket. Every call blocks, and a failure is a sentence for a
// user. The program must ignore SIGPIPE.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "adapters/docker/container.hpp"
#include "adapters/docker/exchange.hpp"
#include "adapters/docker/streams.hpp"

namespace tipstaff::docker {

struct Image {
  std::string id;
  /// As NAME=value.
  std::vector<std::string> environment;
  std::vector<std::string> volumes;
};

struct ContainerState {
  bool running = false;
  bool out_of_memory = false;
  int status = 0;
};

/// A further process in a running container.
struct Execution {
  std::string id;
  Streams streams;
};

class Engine {
 public:
  /// Settles on the newest version of the API that both sides speak.
  static Result<Engine> connect(std::filesystem::path socket,
                                std::chrono::seconds patience = usual_patience);

  /// Such as "1.41".
  [[nodiscard]] const std::string& api_version() const { return version_; }

  /// Empty when the engine does not have it.
  [[nodiscard]] Result<std::optional<Image>> find_image(const std::string& name) const;

  /// `name` has a tag or a digest. `progress` gets a line for each step.
  Result<void> pull(const std::string& name,
                    const std::function<void(const std::string&)>& progress) const;

  /// It fails when the engine would drop one of the limits. The container may exist even so.
  Result<void> create(const std::string& name, const Container& container) const;

  /// Output and errors, from now until it ends.
  [[nodiscard]] Result<Streams> attach(const std::string& container) const;
  Result<void> start(const std::string& container) const;

  /// Returns once it is not running.
  [[nodiscard]] Result<ContainerState> wait(const std::string& container) const;
  [[nodiscard]] Result<ContainerState> inspect(const std::string& container) const;

  /// These two succeed when there is nothing left to do.
  Result<void> kill(const std::string& container) const;
  Result<void> remove(const std::string& container) const;

  /// The names of the containers with this "key=value", running or not.
  [[nodiscard]] Result<std::vector<std::string>> labelled(const std::string& label) const;

  [[nodiscard]] Result<Execution> exec(const std::string& container,
                                       const std::vector<std::string>& command,
                                       bool terminal) const;
  Result<void> resize(const Execution& execution, unsigned rows, unsigned columns) const;

  /// Empty while it runs.
  [[nodiscard]] Result<std::optional<int>> status_of(const Execution& execution) const;

 private:
  Engine(std::filesystem::path socket, std::string version)
      : socket_{std::move(socket)}, version_{std::move(version)} {}

  /// A status of 400 or more is a failure, unless it is `tolerated`.
  [[nodiscard]] Result<Exchange> ask(Call call, std::initializer_list<int> tolerated = {}) const;

  std::filesystem::path socket_;
  std::string version_;
};

}  // namespace tipstaff::docker
