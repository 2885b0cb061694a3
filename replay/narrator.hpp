#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "adapters/store/index.hpp"
#include "replay/entry.hpp"

namespace tipstaff::replay {

/// Turns records into what a person would call events. It leaves out the actors' bookkeeping, and
/// gives each entry the session and the action that earlier records tied to its id.
class Narrator {
 public:
  /// It looks in the index for an id that it has not been shown, or has forgotten.
  explicit Narrator(store::Index& index) : index_{index} {}

  std::vector<Entry> tell(const Record& record);

 private:
  struct Matter {
    SessionId session;
    std::shared_ptr<const Action> action;
  };
  using Matters = std::unordered_map<std::string, Matter>;

  void learn(const Record& record);
  void remember(const std::string& id, const SessionId& session, const Action* action);
  [[nodiscard]] const Matter* known(const std::string& id) const;
  void complete(Entry& entry, const Record& record);

  store::Index& index_;
  /// When the recent ones fill up they become the older ones, which bounds the memory.
  Matters recent_;
  Matters older_;
};

}  // namespace tipstaff::replay
