#pragma once

#include <string>
#include <string_view>

#include <boost/json/object.hpp>
#include <boost/json/value.hpp>

#include "adapters/net/web.hpp"

namespace tipstaff::prax {

using io::HttpStatus;

/// Each family of routes words one in its own way.
struct Problem {
  HttpStatus status = HttpStatus::unavailable;
  std::string message;
};

using Response = tl::expected<io::WebResponse, Problem>;

tl::unexpected<Problem> problem_of(HttpStatus status, std::string message);
tl::unexpected<Problem> problem_of(const Refusal& refusal);

io::WebResponse json_response(const boost::json::object& body, HttpStatus status = HttpStatus::ok);

/// In seconds, to the millisecond, and never below zero.
double seconds_in(Duration duration);

}  // namespace tipstaff::prax
