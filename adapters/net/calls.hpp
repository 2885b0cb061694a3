// A capability's callbacks, as something that a task can wait for.
#pragma once

#include <functional>
#include <utility>

#include "actors/capabilities/answer.hpp"
#include "adapters/net/wait.hpp"

namespace tipstaff::io {

/// The call is made when the task starts, so the capability must live until then.
template <class Value, class Capability, class Method, class... Arguments>
Task<Answer<Value>> call(Capability& capability, Method method, Arguments... arguments) {
  Pending<Answer<Value>> answer;
  std::invoke(method, capability, std::move(arguments)..., answer.setter());
  co_return co_await answer.get();
}

}  // namespace tipstaff::io
