// Finds the first matching rule without looking at the rules that cannot match.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "kernel/policy/rule.hpp"
#include "schemas/terms.values.hpp"

namespace tipstaff::policy {

/// The pointers last as long as the index.
struct Matches {
  /// The first rule that surely matches. Null leaves it to the default.
  const NetworkRule* sure = nullptr;
  /// Rules before it that may match, in the file's order.
  std::vector<const NetworkRule*> possible;
};

/// A tree whose first level is the host pattern and whose further levels are a path's words. Each
/// node files its rules by port and method.
class RuleIndex {
 public:
  RuleIndex() = default;
  explicit RuleIndex(std::vector<NetworkRule> rules);

  /// How many entries a rule takes: one for each combination of port, method and path.
  static std::size_t entries_for(const NetworkRule& rule);

  [[nodiscard]] Matches match(const Request& request) const;

  /// Every rule with methods or paths is possible. Of those that would give the same verdict, later
  /// ones may be left out.
  [[nodiscard]] Matches match(const Connection& connection) const;

  [[nodiscard]] const std::vector<NetworkRule>& rules() const { return rules_; }

 private:
  using Id = std::uint32_t;

  struct Entry {
    Id rule = 0;
    /// Which of the rule's paths, if it has any.
    Id path = 0;
  };

  struct Shelf {
    Id node = 0;
    Id method = 0;
    std::uint16_t port = 0;

    bool operator==(const Shelf&) const = default;
  };

  struct Edge {
    Id parent = 0;
    std::string word;

    bool operator==(const Edge&) const = default;
  };

  struct Hash {
    std::size_t operator()(const Shelf& shelf) const;
    std::size_t operator()(const Edge& edge) const;
  };

  class Search;

  void add(Id position);
  void add_for_connections(const Shelf& shelf, Id position);
  Id grow(Id parent, const std::string& word);

  /// Zero when there is none.
  [[nodiscard]] Id child(Id parent, std::string_view word) const;
  [[nodiscard]] std::vector<Id> host_nodes(const Host& host) const;
  [[nodiscard]] std::vector<Id> path_nodes(Id host_node, const LoosePath& path) const;

  std::vector<NetworkRule> rules_;
  std::unordered_map<Edge, Id, Hash> edges_;
  std::unordered_map<std::string, Id> methods_;
  std::unordered_map<Shelf, std::vector<Entry>, Hash> shelves_;
};

}  // namespace tipstaff::policy
