#include "kernel/policy/rule_index.hpp"

#include <algorithm>
#include <functional>
#include <unordered_set>
#include <utility>

#include "kernel/text/ascii.hpp"

namespace tipstaff::policy {
namespace {

constexpr std::uint32_t root_node = 0;
constexpr std::uint16_t any_port = 0;

// Method ids. The second shelves the rules that apply to only some of what a connection carries.
constexpr std::uint32_t any_method = 0;
constexpr std::uint32_t unseen_method = 1;
constexpr std::uint32_t first_named_method = 2;

constexpr std::uint64_t hash_spread = 0x9E3779B97F4A7C15;

}  // namespace

/// Gathers matches from shelves, in whatever order they are visited.
class RuleIndex::Search {
 public:
  Search(const RuleIndex& index, std::uint16_t port) : index_{&index}, port_{port} {}

  /// Every entry on these shelves is possible. `is_sure` takes its rule and which of its paths.
  template <class IsSure>
  void visit(Id node, Id method, const IsSure& is_sure) {
    for (const std::uint16_t port : {port_, any_port}) {
      const auto shelf = index_->shelves_.find({node, method, port});
      if (shelf == index_->shelves_.end()) continue;

      for (const Entry& entry : shelf->second) {
        const NetworkRule& rule = index_->rules_[entry.rule];
        if (!comes_in_time(&rule)) break;

        if (is_sure(rule, entry.path)) {
          found_.sure = &rule;
        } else {
          found_.possible.push_back(&rule);
        }
      }
    }
  }

  Matches finish() && {
    std::erase_if(found_.possible,
                  [this](const NetworkRule* rule) { return !comes_in_time(rule); });
    std::ranges::sort(found_.possible);
    return std::move(found_);
  }

 private:
  [[nodiscard]] bool comes_in_time(const NetworkRule* rule) const {
    return found_.sure == nullptr || rule < found_.sure;
  }

  const RuleIndex* index_;
  std::uint16_t port_;
  Matches found_;
};

std::size_t RuleIndex::Hash::operator()(const Shelf& shelf) const {
  return (shelf.node * hash_spread + shelf.method) * hash_spread + shelf.port;
}

std::size_t RuleIndex::Hash::operator()(const Edge& edge) const {
  return edge.parent * hash_spread + std::hash<std::string>{}(edge.word);
}

RuleIndex::RuleIndex(std::vector<NetworkRule> rules) : rules_{std::move(rules)} {
  for (Id position = 0; position < rules_.size(); ++position) {
    add(position);
  }
}

std::size_t RuleIndex::entries_for(const NetworkRule& rule) {
  const auto count = [](const auto& list) { return std::max<std::size_t>(list.size(), 1); };
  return count(rule.ports) * count(rule.methods) * count(rule.paths);
}

void RuleIndex::add(Id position) {
  const NetworkRule& rule = rules_[position];
  const Id host_node = grow(root_node, rule.host);

  std::vector<Id> nodes;
  for (const PathPrefix& path : rule.paths) {
    Id node = host_node;
    for (const std::string& word : path.words) {
      node = grow(node, word);
    }
    nodes.push_back(node);
  }
  if (nodes.empty()) nodes.push_back(host_node);

  std::vector<Id> methods;
  for (const std::string& method : rule.methods) {
    const Id next = first_named_method + static_cast<Id>(methods_.size());
    methods.push_back(methods_.try_emplace(method, next).first->second);
  }
  if (methods.empty()) methods.push_back(any_method);

  for (const std::uint16_t port : rule.ports.empty() ? std::vector{any_port} : rule.ports) {
    for (const Id method : methods) {
      for (Id path = 0; path < nodes.size(); ++path) {
        shelves_[{nodes[path], method, port}].push_back({position, path});
      }
    }
    if (!rule.methods.empty() || !rule.paths.empty()) {
      add_for_connections({host_node, unseen_method, port}, position);
    }
  }
}

void RuleIndex::add_for_connections(const Shelf& shelf, Id position) {
  const NetworkRule& rule = rules_[position];
  const auto has_same_effect = [&](const Entry& entry) {
    const NetworkRule& earlier = rules_[entry.rule];
    return earlier.action == rule.action && earlier.clean_only == rule.clean_only;
  };

  std::vector<Entry>& entries = shelves_[shelf];
  if (std::ranges::none_of(entries, has_same_effect)) entries.push_back({.rule = position});
}

RuleIndex::Id RuleIndex::grow(Id parent, const std::string& word) {
  const Id next = static_cast<Id>(edges_.size()) + 1;
  return edges_.try_emplace({parent, word}, next).first->second;
}

RuleIndex::Id RuleIndex::child(Id parent, std::string_view word) const {
  const auto edge = edges_.find({parent, std::string{word}});
  return edge == edges_.end() ? 0 : edge->second;
}

std::vector<RuleIndex::Id> RuleIndex::host_nodes(const Host& host) const {
  std::vector<Id> nodes;

  // "a.example.com", ".example.com", ".com" and "".
  for (std::string_view pattern = host.text;;) {
    if (const Id node = child(root_node, pattern); node != 0) nodes.push_back(node);
    if (pattern.empty()) return nodes;
    pattern.remove_prefix(std::min(pattern.find('.', 1), pattern.size()));
  }
}

std::vector<RuleIndex::Id> RuleIndex::path_nodes(Id host_node, const LoosePath& path) const {
  std::vector<Id> nodes{host_node};
  for (std::size_t at = 0; at < path.kept; ++at) {
    const Id node = child(nodes.back(), path.words[at]);
    if (node == 0) return nodes;
    nodes.push_back(node);
  }

  // Each further word may be dropped, so it may follow any node reached from here on.
  const std::size_t first_open = nodes.size() - 1;
  std::unordered_set<Id> reached;
  for (std::size_t at = path.kept; at < path.words.size(); ++at) {
    const std::size_t end = nodes.size();
    for (std::size_t from = first_open; from < end; ++from) {
      const Id node = child(nodes[from], path.words[at]);
      if (node != 0 && reached.insert(node).second) nodes.push_back(node);
    }
  }
  return nodes;
}

Matches RuleIndex::match(const Request& request) const {
  const std::vector<Id> hosts = host_nodes(request.host);
  if (hosts.empty()) return {};

  // Methods are case-sensitive, but not to every origin.
  const std::string method = text::upper_case(request.method);
  const auto named = methods_.find(method);
  const LoosePath path = loosen(request.path);

  const auto is_sure = [&](const NetworkRule& rule, Id which) {
    return (rule.methods.empty() || method == request.method) &&
           (rule.paths.empty() || surely_under(rule.paths[which], request.path, path));
  };

  Search search{*this, request.port};
  for (const Id host : hosts) {
    for (const Id node : path_nodes(host, path)) {
      search.visit(node, any_method, is_sure);
      if (named != methods_.end()) search.visit(node, named->second, is_sure);
    }
  }
  return std::move(search).finish();
}

Matches RuleIndex::match(const Connection& connection) const {
  const auto is_sure = [](const NetworkRule& rule, Id) {
    return rule.methods.empty() && rule.paths.empty();
  };

  Search search{*this, connection.port};
  for (const Id host : host_nodes(connection.host)) {
    search.visit(host, any_method, is_sure);
    search.visit(host, unseen_method, is_sure);
  }
  return std::move(search).finish();
}

}  // namespace tipstaff::policy
