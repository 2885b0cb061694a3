#include "tools/cli/description.hpp"

#include <boost/json/serialize.hpp>

namespace tipstaff::cli {
namespace {

boost::json::object option_facts(const CLI::Option& option) {
  boost::json::array spellings;
  for (const std::string& letter : option.get_snames()) {
    spellings.emplace_back("-" + letter);
  }
  for (const std::string& word : option.get_lnames()) {
    spellings.emplace_back("--" + word);
  }

  const bool takes_value = option.get_items_expected_max() > 0;
  return {{"spellings", spellings},
          {"operand", option.get_positional() ? option.get_name(true) : ""},
          {"type", takes_value ? option.get_type_name() : ""},
          {"about", option.get_description()},
          {"default", option.get_default_str()},
          {"required", option.get_required()},
          {"repeats", option.get_expected_max() > 1 || option.get_allow_extra_args()}};
}

boost::json::object command_facts(const CLI::App& command) {
  boost::json::array options;
  for (const CLI::Option* option : command.get_options()) {
    if (!option->get_group().empty()) options.emplace_back(option_facts(*option));
  }

  boost::json::array commands;
  for (const CLI::App* below : command.get_subcommands({})) {
    if (!below->get_group().empty()) commands.emplace_back(command_facts(*below));
  }

  return {{"name", command.get_name()},
          {"about", command.get_description()},
          {"footer", command.get_footer()},
          {"handsOver", command.get_prefix_command()},
          {"options", options},
          {"commands", commands}};
}

}  // namespace

std::string describe_commands(const CLI::App& app) {
  return boost::json::serialize(command_facts(app));
}

}  // namespace tipstaff::cli
