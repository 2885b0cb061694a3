#include "adapters/console/parameters.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

namespace tipstaff::console {

Result<Parameters> Parameters::parse(std::string_view body) {
  boost::json::error_code error;
  boost::json::value parsed = boost::json::parse(body, error);
  if (error) return failure("the body is not JSON: " + error.message());
  if (!parsed.is_object()) return failure("the body is not a JSON object");
  return Parameters{std::move(parsed.get_object())};
}

std::string Parameters::text(std::string_view name) const {
  const boost::json::value* member = members_.if_contains(name);
  return member != nullptr && member->is_string() ? std::string{member->get_string()} : "";
}

std::vector<std::string> Parameters::texts(std::string_view name) const {
  const boost::json::value* member = members_.if_contains(name);
  if (member == nullptr || !member->is_array()) return {};

  std::vector<std::string> all;
  for (const boost::json::value& element : member->get_array()) {
    if (element.is_string()) all.emplace_back(element.get_string());
  }
  return all;
}

std::optional<std::uint64_t> Parameters::number(std::string_view name) const {
  const boost::json::value* member = members_.if_contains(name);
  if (member == nullptr || !member->is_int64() || member->get_int64() < 0) return std::nullopt;
  return static_cast<std::uint64_t>(member->get_int64());
}

WebResponse reply_with(const boost::json::object& body) {
  return {.body = boost::json::serialize(body)};
}

WebResponse reply_with(const Refusal& refusal) {
  return problem(io::status_for(refusal.code), refusal.message);
}

}  // namespace tipstaff::console
