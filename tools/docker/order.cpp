#include "tools/docker/order.hpp"

#include <charconv>

#include "kernel/policy/offer.hpp"

namespace tipstaff::keeper {
namespace {

class Words {
 public:
  explicit Words(std::string_view text) : rest_{text} {}

  [[nodiscard]] bool more() const { return sound_ && !rest_.empty(); }
  [[nodiscard]] bool sound() const { return sound_; }

  std::string next() { return take(rest_.find('\0')); }

  std::string take(std::size_t length) {
    sound_ = sound_ && length < rest_.size();
    if (!sound_) return {};
    std::string word{rest_.substr(0, length)};
    rest_.remove_prefix(length + 1);
    return word;
  }

  template <class Number>
  void read(Number& number) {
    const std::string word = next();
    sound_ =
        sound_ && std::from_chars(word.data(), word.data() + word.size(), number).ec == std::errc{};
  }

 private:
  std::string_view rest_;
  bool sound_ = true;
};

}  // namespace

Result<Order> parse_order(std::string_view text) {
  Order order;
  docker::Container& container = order.container;
  Words words{text};
  while (words.more()) {
    const std::string step = words.next();
    if (step == "image") {
      container.image = policy::full_image_name(words.next());
    } else if (step == "user") {
      words.read(container.user);
      words.read(container.group);
    } else if (step == "limits") {
      words.read(container.limits.memory);
      words.read(container.limits.cpus);
      words.read(container.limits.pids);
    } else if (step == "read" || step == "write") {
      container.binds.push_back({words.next(), words.next(), step == "write"});
      order.checks.insert(order.checks.end(), {"same", container.binds.back().at, words.next()});
    } else if (step == "scratch" || step == "cover") {
      container.folders[words.next()] = step == "scratch";
    } else if (step == "file") {
      const std::string at = words.next();
      std::size_t length = 0;
      words.read(length);
      order.files[at] = words.take(length);
    } else if (step == "tcp" || step == "udp") {
      order.listeners.insert(order.listeners.end(), {step, words.next()});
    } else if (step == "mark") {
      words.next();
    } else {
      return failure("tipstaff-docker is not of this version of Tipstaff");
    }
  }
  if (!words.sound()) return failure("the order for a container is cut short");
  return policy::parse_image_name(container.image).map([&](const auto&) {
    return std::move(order);
  });
}

}  // namespace tipstaff::keeper
