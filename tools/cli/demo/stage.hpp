// Where the tour takes place, and how it is shown.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "adapters/os/home.hpp"
#include "tools/cli/demo/child.hpp"

namespace tipstaff::cli::demo {

/// The tour cannot go on: a claim was false, or somebody interrupted it.
struct Halt : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A throwaway home and workspace, which this process and its children use from here on.
/// Destroying it stops their daemon and removes them.
class Stage {
 public:
  Stage();
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage();

  [[nodiscard]] const os::Home& home() const { return home_; }

  void scene(std::string_view title);

  /// Shows a `tipstaff` command as it would be typed, and starts it.
  [[nodiscard]] std::unique_ptr<Child> start(const std::vector<std::string>& arguments) const;

  /// Waits for its end, shows what it said, and gives its exit status.
  int finish(Child& child) const;

  int run(const std::vector<std::string>& arguments) const;

  void show_command(std::string_view command) const;
  void show_output(std::string output) const;

  /// Shows the claim if it holds, and halts if it does not.
  static void check(bool holds, std::string_view claim);

  /// Polls, and halts after a minute.
  static void await(std::string_view what, const std::function<bool()>& condition);

 private:
  std::filesystem::path root_;
  os::Home home_;
  int scenes_ = 0;
};

}  // namespace tipstaff::cli::demo
