// What `tipstaff mcp --url` runs in its sandbox: tipstaff-mcp-relay URL [HEADER-START SECRET]...
#include <fmt/core.h>

#include <csignal>
#include <cstdlib>
#include <span>

#include "adapters/mcp/http_relay.hpp"

namespace {

using namespace tipstaff;

Result<void> relay(std::span<char*> words) {
  if (words.size() % 2 != 1) return failure("this program is run by: tipstaff mcp --url URL");

  std::vector<std::string> headers;
  for (std::size_t at = 1; at < words.size(); at += 2) {
    const char* placeholder = std::getenv(words[at + 1]);
    if (placeholder == nullptr) {
      return failure(fmt::format(
          "the policy does not give the secret {}: add it to sandbox.secrets", words[at + 1]));
    }
    headers.push_back(fmt::format("{} {}", words[at], placeholder));
  }
  return mcp::relay_to(words[0], headers);
}

}  // namespace

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  const auto relayed = relay(std::span{argv, static_cast<std::size_t>(argc)}.subspan(1));
  if (!relayed) fmt::print(stderr, "tipstaff: {}\n", relayed.error());
  return relayed ? 0 : 125;
}
