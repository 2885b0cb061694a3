// The JSON of a call and of its reply.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/object.hpp>

#include "actors/capabilities/answer.hpp"
#include "adapters/console/web.hpp"

namespace tipstaff::console {

/// A member that is absent, or of another type, reads as empty. No route consents on an empty one.
class Parameters {
 public:
  static Result<Parameters> parse(std::string_view body);

  [[nodiscard]] std::string text(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view name) const;
  [[nodiscard]] std::optional<std::uint64_t> number(std::string_view name) const;
  [[nodiscard]] const boost::json::object& members() const { return members_; }

 private:
  explicit Parameters(boost::json::object members) : members_{std::move(members)} {}

  boost::json::object members_;
};

WebResponse reply_with(const boost::json::object& body);
WebResponse reply_with(const Refusal& refusal);

}  // namespace tipstaff::console
