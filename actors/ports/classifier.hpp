#pragma once

#include <functional>
#include <memory>
#include <string>

#include "schemas/gate.values.hpp"

namespace tipstaff::actors {

/// The injection screen. Called on the loop's thread, where it also calls back.
class Classifier {
 public:
  virtual ~Classifier() = default;

  /// `done` is called within the screen's timeout, with a failure if it must be.
  virtual void classify(std::shared_ptr<const std::string> text,
                        std::function<void(gate::Opinion)> done) = 0;
};

}  // namespace tipstaff::actors
