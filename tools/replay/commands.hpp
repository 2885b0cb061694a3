// The subcommands of tipstaff-replay, apart from how their options are spelled. Each gives the exit
// status, and throws what the store throws.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kernel/base/result.hpp"

namespace tipstaff::replay {

/// Every option as it was typed. Each subcommand takes some of them, and the rest stay empty.
struct Invocation {
  std::filesystem::path log;
  bool json = false;
  bool progress = false;

  std::string since;
  std::string until;
  std::string at;
  std::string agent;
  std::string session;
  std::string host;
  std::string tool;
  std::string verdict;
  std::vector<std::string> ids;

  std::filesystem::path key;
  std::filesystem::path checkpoint;
  std::filesystem::path bundle;
  std::filesystem::path archive;
  std::filesystem::path policy;
  std::filesystem::path output;
  bool fail_if_looser = false;
  bool all = false;
  bool live = false;
};

constexpr int status_looser = 5;

Result<int> run_verify(const Invocation& given);
Result<int> run_unbundle(const Invocation& given);

Result<int> run_timeline(const Invocation& given);
Result<int> run_why(const Invocation& given);
Result<int> run_state(const Invocation& given);
Result<int> run_what_if(const Invocation& given);
Result<int> run_report(const Invocation& given);

Result<int> run_export(const Invocation& given);
Result<int> run_backup(const Invocation& given);
Result<int> run_unarchive(const Invocation& given);
Result<int> run_erase(const Invocation& given);

}  // namespace tipstaff::replay
