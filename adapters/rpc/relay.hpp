// Carries a call from the server's thread to the loop, and its answer back.
#pragma once

#include <capnp/capability.h>
#include <kj/function.h>

#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "actors/capabilities/answer.hpp"
#include "adapters/rpc/site.hpp"
#include "schemas/api.codec.hpp"

namespace tipstaff::rpc {

/// Runs `work` on the loop. When that has called what it was given, `finish` runs on this thread.
kj::Promise<void> visit_loop(actors::Loop& loop, std::function<void(std::function<void()>)> work,
                             kj::Function<void()> finish);

/// The server's side of one capability.
template <class Capability>
class Relay {
 public:
  Relay(Site& site, std::shared_ptr<Capability> capability)
      : site_{site.shared_from_this()},
        capability_{std::move(capability)},
        room_{site.tab.for_capability()} {}

 protected:
  [[nodiscard]] Site& site() const { return *site_; }
  [[nodiscard]] const std::shared_ptr<Capability>& capability() const { return capability_; }

  /// Calls `method(arguments..., then)` on the loop. `put(results, value)` writes an answer that is
  /// not a refusal.
  template <class Value, class Context, class Put, class Method, class... Arguments>
  kj::Promise<void> relay(Context context, Put put, Method method, Arguments... arguments) {
    // A call that waits for ever must not keep the capability of a lost connection alive.
    context.allowCancellation();
    const auto room = site_->tab.admit_call(bytes_in(context.getParams()));
    context.releaseParams();
    if (!room) {
      wire::write(context.getResults().initRefusal(), room.error());
      return kj::READY_NOW;
    }

    const auto slot = std::make_shared<std::optional<Answer<Value>>>();
    // The work has the room, because it goes on when a client cancels its call.
    auto work = [slot, method, capability = capability_, room = *room,
                 ... arguments = std::move(arguments)](const std::function<void()>& done) mutable {
      const Then<Value> then = [slot, done, room](Answer<Value> answer) {
        room->set(0);
        slot->emplace(std::move(answer));
        done();
      };
      std::invoke(method, *capability, std::move(arguments)..., then);
    };
    auto finish = [slot, context, put, site = site_]() mutable {
      const Answer<Value>& answer = slot->value();
      if (!answer) return wire::write(context.getResults().initRefusal(), answer.error());
      if constexpr (!std::is_void_v<Value>) {
        put(context.getResults(), *answer);
        site->tab.admit_reply(bytes_in(context.getResults().asReader()));
      }
    };
    return visit_loop(site_->grounds.loop, std::move(work), std::move(finish));
  }

  /// For a method whose only result is a refusal.
  template <class Context, class Method, class... Arguments>
  kj::Promise<void> tell(Context context, Method method, Arguments... arguments) {
    return relay<void>(context, nullptr, method, std::move(arguments)...);
  }

 private:
  template <class Reader>
  static std::size_t bytes_in(Reader reader) {
    return reader.totalSize().wordCount * sizeof(capnp::word);
  }

  std::shared_ptr<Site> site_;
  std::shared_ptr<Capability> capability_;
  actors::Share room_;
};

template <class Value = std::string>
Value read_text(capnp::Text::Reader text) {
  return wire::read_scalar<Value>(text);
}

/// An enumeration's member, of which `last` is the highest that this version knows.
template <class Enum, class Wire>
Enum read_choice(Wire value, Enum last) {
  return wire::read_enum<Enum>(value, static_cast<unsigned>(last) + 1);
}

template <class List, class Values>
void write_list(List list, const Values& values) {
  for (unsigned at = 0; at < list.size(); ++at) {
    wire::write(list[at], values[at]);
  }
}

}  // namespace tipstaff::rpc
