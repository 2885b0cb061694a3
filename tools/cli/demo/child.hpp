#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "adapters/os/fd.hpp"

namespace tipstaff::cli::demo {

/// Another run of this program, with no input and its output kept. Destroying it ends it.
class Child {
 public:
  explicit Child(std::vector<std::string> arguments);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  [[nodiscard]] bool running();

  /// Its exit status, as a shell reports it.
  int wait();

  [[nodiscard]] std::string output() const;
  [[nodiscard]] std::string errors() const;

 private:
  void reap(int options);

  os::Fd output_;
  os::Fd errors_;
  pid_t pid_ = 0;
  int status_ = 0;
};

}  // namespace tipstaff::cli::demo
