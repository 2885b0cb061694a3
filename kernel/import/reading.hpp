// What the importers share: reading a JSON object, and reporting on it.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/value.hpp>

#include "kernel/import/import.hpp"

namespace tipstaff::importing {

struct Report {
  void add(Effect effect, std::string_view where, std::string_view text);
  void refuse(std::string_view where, std::string_view cause);

  std::vector<Difference> differences;
  /// The first thing that makes the original invalid.
  std::optional<std::string> mistake;
};

/// A string in a list, and where it is.
struct Item {
  std::string where;
  std::string text;
};

/// Asking for a key makes it known. A value of the wrong type is a mistake, and reads as absent.
class Object {
 public:
  Object(Report& report, const boost::json::object& members, std::string where)
      : report_{&report}, members_{&members}, where_{std::move(where)} {}

  [[nodiscard]] Report& report() const { return *report_; }
  [[nodiscard]] const std::string& where() const { return where_; }
  [[nodiscard]] std::string where(std::string_view key) const;

  std::optional<std::string> text(std::string_view key);
  bool flag(std::string_view key);
  /// Whole numbers are given as their digits.
  std::vector<Item> list(std::string_view key);
  /// An empty one if it is absent.
  Object object(std::string_view key);
  std::vector<Object> objects(std::string_view key);

  /// Reports the key, unless it is absent, false or empty.
  void leave_out(std::string_view key, Effect effect, std::string_view text);

  /// Reports each key that nobody asked for, except comments.
  void leave_out_unknown(Effect effect, std::string_view text);

 private:
  const boost::json::value* find(std::string_view key, boost::json::kind kind,
                                 std::string_view wanted);

  Report* report_;
  const boost::json::object* members_;
  std::string where_;
  std::set<std::string, std::less<>> known_;
};

/// Why a policy could not have this TOML in it. Empty if it could.
std::optional<std::string> objection_to(const std::string& toml);

/// Each gives the policy's tables.
std::string from_prax(Object& top);
std::string from_sandbox_runtime(Object& top, const Surroundings& surroundings);

}  // namespace tipstaff::importing
