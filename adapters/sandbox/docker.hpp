// The Docker provider. `tipstaff-docker` speaks to the engine, and keeps each container for as long
// as its launcher lives. adapters/sandbox/container_folder.hpp has what the two share.
#pragma once

#include "adapters/sandbox/sandbox.hpp"
#include "adapters/sandbox/spec.hpp"

namespace tipstaff::sandbox {

/// Takes a warm container if there is one for this very spec, and otherwise makes one.
Result<Sandbox> open_docker(const Spec& spec);

/// The engine's socket: the one in the settings, else $DOCKER_HOST's, else Docker's default.
Result<Path> engine_socket(const DockerOptions& options, const Environment& host);

/// The version of the API that would be spoken with that engine. It makes no container.
Result<std::string> probe_engine(const Path& socket);

}  // namespace tipstaff::sandbox
