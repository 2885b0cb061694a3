#include "adapters/prax/options.hpp"

#include <limits>

#include "kernel/net/request.hpp"
#include "kernel/secret/binding.hpp"

namespace tipstaff::prax {
namespace {

Result<Request> parse_base(std::string_view written) {
  Result<Request> base = net::parse_url("GET", written);
  if (!base) return base;
  if (base->query) return failure("a base URL has no query");

  if (base->path.ends_with('/')) base->path.pop_back();
  return base;
}

Result<Request> parse_provider_base(std::string_view written) {
  Result<Request> base = parse_base(written);
  if (base && !base->secure) return failure("it must be https, since a secret goes only over TLS");
  return base;
}

Result<AgentName> parse_agent(std::string_view written) {
  if (written.empty()) return failure("give the name that `tipstaff agent add` was given");
  return AgentName{std::string{written}};
}

void read_provider(text::Table& table, Provider& provider) {
  provider.base = table.value("url", parse_provider_base).value_or(provider.base);
  provider.secret = table.value("secret", secret::parse_name).value_or(provider.secret);
}

PraxOptions read_prax(text::Table& table) {
  table.require("agent", R"("prax")");
  PraxOptions options{.agent = table.value("agent", parse_agent).value_or(AgentName{}),
                      .image = std::string{table.text("image").value_or(text::Table::Text{}).text},
                      .teamwork = table.value("teamwork", parse_base)};

  options.providers["openai"] = {parse_base("https://api.openai.com").value(), {"OPENAI_KEY"}};
  options.providers["anthropic"] = {
      parse_base("https://api.anthropic.com").value(), {"ANTHROPIC_KEY"}, true};
  for (auto& entry : options.providers) {
    table.table(entry.first, [&](text::Table& keys) { read_provider(keys, entry.second); });
  }
  return options;
}

}  // namespace

ListenerOptions read_listener_options(text::Table& table) {
  ListenerOptions options;
  const auto port = table.number("port", 0, std::numeric_limits<std::uint16_t>::max());
  options.port = static_cast<std::uint16_t>(port.value_or(0));
  table.table("prax", [&](text::Table& prax) { options.prax = read_prax(prax); });
  return options;
}

}  // namespace tipstaff::prax
