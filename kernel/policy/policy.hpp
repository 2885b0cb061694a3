// A policy, compiled from its TOML. docs/policy.md describes the language.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/base/limits.hpp"
#include "kernel/base/resources.hpp"
#include "kernel/base/result.hpp"
#include "schemas/terms.values.hpp"

namespace tipstaff::policy {

enum class Profile : std::uint8_t { paranoid, balanced, yolo };
enum class Risk : std::uint8_t { low, medium, high };

/// The parts of the lethal trifecta.
struct Legs {
  bool private_data = false;
  bool untrusted = false;
  bool sink = false;
};

struct ToolRule {
  Risk risk = Risk::medium;
  Legs legs;
  bool floor = false;
  /// Judged by the taint budget.
  bool sensitive = false;
  /// Empty for a tool that no rule names.
  std::optional<RuleRef> rule;
};

/// The [sandbox] table. Paths are as written; the launcher resolves them.
struct SandboxRules {
  std::vector<std::string> read;
  std::vector<std::string> write;
  std::vector<std::string> env;
  /// [sandbox.set]: variables with the values that they get.
  std::map<std::string, std::string> variables;
  std::vector<std::string> secrets;
  std::vector<std::string> images;
  std::vector<std::string> providers{"bwrap", "docker"};
  Resources limits;
  std::vector<std::string> private_paths{"."};
};

/// An entry of `network.upstream_ca`, as written. Whoever loads the policy reads the file.
struct AuthorityFile {
  std::string path;
  std::uint32_t line = 0;
};

/// The [approvals] table.
struct ApprovalRules {
  /// When false nobody is asked: what would need an answer is refused.
  bool enabled = true;
  /// For a tool call or a command. Requests have `network.ask_timeout`.
  Duration timeout = std::chrono::minutes{5};
  Duration parked_timeout = std::chrono::hours{24};
  std::uint32_t max_resumes = 3;
};

/// The [delegation] table.
struct DelegationRules {
  std::uint32_t max_depth = 2;
  std::uint32_t max_concurrent = 3;
};

/// The [content] table: what becomes of a text in which a scanner finds something.
struct ContentRules {
  ScanResult injection = ScanResult::flag;
  ScanResult secrets = ScanResult::block;
  ScanResult personal = ScanResult::flag;
};

struct HostingRules;
struct NetworkRules;
struct SkillDomains;
struct ToolRules;

/// Immutable, so it is shared freely between sessions and threads.
struct Policy {
  PolicySource source;
  Profile profile = Profile::balanced;
  Duration ask_timeout = std::chrono::minutes{2};
  std::vector<AuthorityFile> authority_files;
  /// Every port that an allow or ask rule, or an entry of `allow_private`, names.
  std::set<std::uint16_t> ports;
  SandboxRules sandbox;
  ApprovalRules approvals;
  DelegationRules delegation;
  ContentRules content;
  std::shared_ptr<const NetworkRules> network;
  /// Null unless it has been extended.
  std::shared_ptr<const SkillDomains> skill_domains;
  std::shared_ptr<const ToolRules> tools;
  std::shared_ptr<const HostingRules> hosting;
  /// The same policy with that phase's own network rules. Null when it has none.
  std::shared_ptr<const Policy> provision;
  std::shared_ptr<const Policy> cleanup;
};

/// Every problem is one line, "FILE:LINE: cause". An empty source is the built-in policy.
Result<std::shared_ptr<const Policy>> compile(PolicySource source, const Limits& limits = {});

/// Names a source by its path, text and authorities.
Digest digest_of(const PolicySource& source);

/// The first [[tool]] rule that matches, or the defaults.
ToolRule tool_rule(const Policy& policy, std::string_view name);

}  // namespace tipstaff::policy
