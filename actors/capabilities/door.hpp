#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include "actors/capabilities/agent.hpp"
#include "actors/capabilities/person.hpp"

namespace tipstaff::capabilities {

/// What a token was exchanged for.
struct Access {
  api::Identity identity;
  std::variant<std::shared_ptr<Agent>, std::shared_ptr<Session>, std::shared_ptr<Exec>,
               std::shared_ptr<Auditor>, std::shared_ptr<Person>>
      capability;
};

/// Exchanges a token for the one capability that it stands for.
class Door {
 public:
  /// `person_key` is the hash of that key.
  Door(Services& services, const Digest& person_key)
      : services_{services}, person_key_{person_key} {}

  void login(std::string_view token, Then<Access> then);

 private:
  Services& services_;
  Digest person_key_;
};

}  // namespace tipstaff::capabilities
