#include "adapters/prax/response.hpp"

#include <algorithm>

#include <boost/json/serialize.hpp>

#include "kernel/text/utf8.hpp"

namespace tipstaff::prax {
namespace {

// The serializer copies bytes as they are, and a command's output or a file's name can be any.
std::string as_valid_utf8(std::string_view bytes) {
  std::string valid;
  valid.reserve(bytes.size());
  while (!bytes.empty()) {
    const auto character = text::first_character(bytes);
    valid += character ? bytes.substr(0, character->size) : "\xEF\xBF\xBD";
    bytes.remove_prefix(character ? character->size : 1);
  }
  return valid;
}

}  // namespace

tl::unexpected<Problem> problem_of(HttpStatus status, std::string message) {
  return tl::unexpected<Problem>{{status, std::move(message)}};
}

tl::unexpected<Problem> problem_of(const Refusal& refusal) {
  return problem_of(io::status_for(refusal.code), refusal.message);
}

io::WebResponse json_response(const boost::json::object& body, HttpStatus status) {
  return {.status = status, .body = as_valid_utf8(boost::json::serialize(body))};
}

double seconds_in(Duration duration) {
  return std::chrono::duration<double>{std::max(duration, Duration{})}.count();
}

}  // namespace tipstaff::prax
