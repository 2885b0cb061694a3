#include "tools/cli/mcp_server.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/net/request.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"
#include "tools/cli/run_request.hpp"

namespace tipstaff::cli {
namespace {

Result<ServerChoice> relayed(const std::string& url, const std::optional<std::string>& bearer,
                             const std::vector<std::string>& headers) {
  if (const auto request = net::parse_url("POST", url); !request) {
    return failure("--url: " + request.error());
  }

  ServerChoice choice{.name = url, .command = {os::program_folder() / "tipstaff-mcp-relay", url}};
  std::vector<std::string>& words = choice.command;
  if (bearer) words.insert(words.end(), {"Authorization: Bearer", *bearer});

  const auto is_plain = [](char c) { return text::is_alphanumeric(c) || c == '-' || c == '_'; };
  for (const std::string& header : headers) {
    const std::string name = header.substr(0, header.find('='));
    if (name.empty() || name.size() + 1 >= header.size() || !std::ranges::all_of(name, is_plain)) {
      return failure("--header takes a header's name and a secret's, as in X-Api-Key=API_KEY");
    }
    words.insert(words.end(), {name + ":", header.substr(name.size() + 1)});
  }
  return choice;
}

Answer<std::vector<api::SkillState>> skills_of(const rpc::Login& login, const AgentName& agent) {
  if (auto person = login.person()) return person->skills(agent);
  if (auto session = login.session()) return session->skills();

  auto opened = login.agent().and_then([](rpc::Agent self) { return self.open_session(); });
  if (!opened) return refused(opened.error());
  auto skills = opened->session.skills();
  std::ignore = opened->session.close();
  return skills;
}

Result<ServerChoice> registered(const std::string& name, const AgentName& agent) {
  const auto skills =
      rpc::log_in().and_then([&](const rpc::Login& login) { return skills_of(login, agent); });
  if (!skills) return failure(skills.error().message);

  std::vector<std::string> known;
  std::optional<SkillServer> found;
  for (const api::SkillState& state : *skills) {
    if (!state.skill.active) continue;
    for (const SkillServer& server : state.skill.setup.needs.servers) {
      known.push_back(text::quote(server.name));
      if (server.name != name) continue;
      if (found && *found != server) {
        return failure(fmt::format("two skills differ on the server {}", text::quote(name)));
      }
      found = server;
    }
  }

  if (!found) {
    return failure(fmt::format("no approved skill of this agent has the server {}. It has: {}",
                               text::quote(name),
                               known.empty() ? "none" : fmt::format("{}", fmt::join(known, ", "))));
  }
  if (found->transport == "sse") {
    return failure(fmt::format("{} has the old SSE transport. Only streamable HTTP can be fronted",
                               text::quote(name)));
  }
  return relayed(found->url,
                 found->credential ? std::optional{found->credential->text} : std::nullopt, {});
}

}  // namespace

AgentName agent_of_gateway(const McpOptions& options) {
  if (options.agent) return {*options.agent};
  return agent_of_workspace(std::filesystem::current_path());
}

Result<ServerChoice> choose_server(const McpOptions& options) {
  const auto given = {!options.command.empty(), options.url.has_value(),
                      options.server.has_value()};
  if (std::ranges::count(given, true) != 1) {
    return failure("name one server: tipstaff mcp -- COMMAND, or --url URL, or --server NAME");
  }
  if (options.name == "") return failure("--name is empty");

  if (options.url) return relayed(*options.url, options.bearer, options.headers);
  if (options.server) return registered(*options.server, agent_of_gateway(options));
  return ServerChoice{fmt::format("{}", fmt::join(options.command, " ")), options.command};
}

}  // namespace tipstaff::cli
