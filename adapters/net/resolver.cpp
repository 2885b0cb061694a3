#include "adapters/net/resolver.hpp"

#include <netdb.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>

#include <fmt/format.h>

namespace tipstaff::io {
namespace {

constexpr std::size_t most_threads = 16;
constexpr std::size_t most_lookups = 1024;
constexpr std::size_t most_addresses = 16;
constexpr std::chrono::seconds answer_life{5};

std::vector<std::string> alternate(const std::array<std::vector<std::string>, 2>& families) {
  std::vector<std::string> addresses;
  for (std::size_t rank = 0; rank < most_addresses / 2; ++rank) {
    for (const auto& family : families) {
      if (rank < family.size()) addresses.push_back(family[rank]);
    }
  }
  return addresses;
}

}  // namespace

Addresses look_up(const std::string& name) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = ::getaddrinfo(name.c_str(), nullptr, &hints, &found); error != 0) {
    return failure(fmt::format("cannot resolve {}: {}", name, ::gai_strerror(error)));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned{found, ::freeaddrinfo};

  std::array<std::vector<std::string>, 2> families;
  for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
    std::array<char, NI_MAXHOST> text{};
    if (::getnameinfo(entry->ai_addr, entry->ai_addrlen, text.data(), text.size(), nullptr, 0,
                      NI_NUMERICHOST) != 0) {
      continue;
    }

    auto& family = families[entry->ai_family == found->ai_family ? 0 : 1];
    if (std::ranges::count(family, text.data()) == 0) family.emplace_back(text.data());
  }
  return alternate(families);
}

struct Resolver::Lookup {
  [[nodiscard]] bool stale() const {
    return answer && (!*answer || std::chrono::steady_clock::now() - answered > answer_life);
  }

  std::string name;
  bool tried = false;
  std::optional<Addresses> answer;
  std::chrono::steady_clock::time_point answered;
  Signal ready;
};

/// How a thread finds its way back, if there is still anyone to come back to.
struct Resolver::Mailbox {
  std::mutex mutex;
  Resolver* owner = nullptr;
};

Resolver::Resolver(actors::Loop& loop, actors::Share threads, LookUp source)
    : loop_{&loop},
      agents_threads_{std::move(threads)},
      source_{std::move(source)},
      mailbox_{std::make_shared<Mailbox>()} {
  mailbox_->owner = this;
}

Resolver::~Resolver() {
  const std::scoped_lock lock{mailbox_->mutex};
  mailbox_->owner = nullptr;
}

Task<Addresses> Resolver::resolve(std::string name) {
  const auto known = lookups_.find(name);
  if (known == lookups_.end() || known->second->stale()) {
    if (lookups_.size() >= most_lookups) forget_old();
    if (lookups_.size() >= most_lookups) {
      co_return failure(fmt::format("cannot resolve {}: too many lookups are waiting", name));
    }

    const auto fresh = std::make_shared<Lookup>();
    fresh->name = name;
    lookups_[name] = fresh;
    queue_.push_back(fresh);
    start_next();
  }

  const std::shared_ptr<Lookup> lookup = lookups_.at(name);
  while (!lookup->answer) {
    co_await lookup->ready.wait();
  }
  co_return *lookup->answer;
}

bool Resolver::has_tried(const std::string& name) const {
  const auto known = lookups_.find(name);
  return known != lookups_.end() && known->second->tried;
}

void Resolver::forget_old() {
  std::erase_if(lookups_, [](const auto& entry) { return entry.second->answer.has_value(); });
}

void Resolver::start_next() {
  if (queue_.empty() || threads_ >= most_threads) return;

  const std::shared_ptr<Lookup> lookup = queue_.front();
  queue_.pop_front();
  ++threads_;

  const auto deliver = [mailbox = mailbox_, lookup](Addresses answer) {
    const std::scoped_lock lock{mailbox->mutex};
    if (mailbox->owner == nullptr) return;

    mailbox->owner->loop_->post([mailbox, lookup, answer = std::move(answer)] {
      if (mailbox->owner == nullptr) return;

      --mailbox->owner->threads_;
      mailbox->owner->start_next();
      lookup->answer = answer;
      lookup->answered = std::chrono::steady_clock::now();
      lookup->ready.raise();
    });
  };

  actors::Share thread = agents_threads_.another();
  if (!thread.resize(1)) {
    return deliver(failure(
        fmt::format("cannot resolve {}: the agent has too many lookups under way", lookup->name)));
  }

  try {
    std::thread{[deliver, source = source_, name = lookup->name,
                 thread = std::move(thread)]() mutable {
      Addresses answer = source(name);
      thread.set(0);
      deliver(std::move(answer));
    }}.detach();
    lookup->tried = true;
  } catch (const std::system_error& shortage) {
    deliver(failure(fmt::format("cannot resolve {}: {}", lookup->name, shortage.what())));
  }
}

}  // namespace tipstaff::io
