// What streamable HTTP says in headers about the message in the body.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "adapters/mcp/message.hpp"

namespace tipstaff::mcp {

class HttpHeaders {
 public:
  /// As "Name: value".
  [[nodiscard]] std::vector<std::string> of(const Message& message) const;

  /// Those of the session alone.
  [[nodiscard]] std::vector<std::string> of_session() const;

  /// Notes the revision that `initialize` agreed on, and the schemas that tools/list gave.
  void learn(const std::string& method, const JsonView& result);

  /// Empty until the server gives one.
  std::string session;

 private:
  std::string revision_;
  std::map<std::string, std::string> schemas_;
};

}  // namespace tipstaff::mcp
