// The parts of a session's commands that `tipstaff exec` cannot show.
#include "actors/capabilities/host_paths.hpp"
#include "adapters/rpc/client_sandbox.hpp"
#include "tests/api/daemon.hpp"

namespace tipstaff::test {
namespace {

TEST_CASE("a launcher cannot claim a phase, since it makes its own mounts") {
  const ServedApi api;
  rpc::Session session = must(api.agent("a").open_session()).session;
  const Placement provision{.phase = SandboxPhase::provision};

  const auto launched = session.launch(
      {.command = {.arguments = {"cat"}, .placement = provision}, .timeout = Duration{1000}});

  CHECK(refusal_of(launched) == RefusalCode::invalid);
}

TEST_CASE("a permit comes only with an allowed call, and reports once") {
  const ServedApi api;
  rpc::Session session = must(api.agent("a").open_session()).session;
  CHECK_FALSE(must(session.permit(deploy)).permit.has_value());

  rpc::Permitted permitted = must(session.permit({.tool = "ls"}));
  must(permitted.permit.value().report({Ending::exited, 0}, 42));
  CHECK(refusal_of(permitted.permit->report({Ending::exited, 1}, 0)) == RefusalCode::conflict);

  const Record last = api.records().back();
  const auto& finish = std::get<gate::Finish>(std::get<gate::Input>(last.input));
  CHECK(finish.attempt == permitted.ruling.verdict.attempt);
  CHECK(finish.bytes_received == 42);
  CHECK(finish.failure.empty());
}

TEST_CASE("a host's path is translated only where it begins a path") {
  const std::vector<actors::SharedFolder> folders{
      {"/p", "/workspace"}, {"/p/notes", "/workspace/user"}, {"/workspace", "/workspace/other"}};
  const auto inside = [&](const char* text) {
    return capabilities::translate_host_paths(text, folders);
  };

  CHECK(inside("/p") == "/workspace");
  CHECK(inside("--out=/p/a:/p/notes/b '/p'") ==
        "--out=/workspace/a:/workspace/user/b '/workspace'");
  CHECK(inside("/p/notes2 /p/p") == "/workspace/notes2 /workspace/p");
  for (const char* other : {"/p2", "/p.bak", "/pé", "a/p", "./p", "~/p", "http://p/", "", "/"}) {
    CHECK(inside(other) == other);
  }
}

}  // namespace
}  // namespace tipstaff::test
