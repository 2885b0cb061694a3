// Compares the cost of a verdict under 10 rules and under 50,000, for policies of several shapes.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernel/net/request.hpp"
#include "kernel/policy/egress.hpp"

namespace tipstaff::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int few_rules = 10;
constexpr int many_rules = 50'000;

/// Rule N's keys and a URL that it matches, with "{0}" for N.
struct Shape {
  std::string_view name;
  std::string_view keys;
  std::string_view url;
};

struct Workload {
  std::shared_ptr<const policy::Policy> policy;
  /// For ten rules spread from the first to the last.
  std::vector<Request> requests;
  double fastest_nanoseconds = 1e9;
};

Workload workload_of(const Shape& shape, int rules) {
  // Numbers of one length, so that both sizes hash and copy as much.
  constexpr int first = 10'000;

  Workload workload;
  std::string text;
  for (int number = first; number < first + rules; ++number) {
    text += fmt::format("[[network.rule]]\naction = 'allow'\n{}\n",
                        fmt::format(fmt::runtime(shape.keys), number));
    if ((number - first + 1) % (rules / few_rules) == 0) {
      const std::string url = fmt::format(fmt::runtime(shape.url), number);
      workload.requests.push_back(net::parse_url("GET", url).value());
    }
  }
  workload.policy = policy::compile({.path = "bench.toml", .text = std::move(text)}).value();
  return workload;
}

void time_once(Workload& workload) {
  constexpr std::size_t verdicts = 20'000;

  const auto start = Clock::now();
  for (std::size_t count = 0; count < verdicts; ++count) {
    const Request& request = workload.requests[count % workload.requests.size()];
    if (policy::assess(*workload.policy, request, {}).outcome != Outcome::allow) {
      throw std::logic_error{"a request missed its rule"};
    }
  }
  const std::chrono::duration<double, std::nano> taken = Clock::now() - start;
  workload.fastest_nanoseconds = std::min(workload.fastest_nanoseconds, taken.count() / verdicts);
}

void compare(const Shape& shape) {
  Workload few = workload_of(shape, few_rules);
  Workload many = workload_of(shape, many_rules);
  for (int round = 0; round < 15; ++round) {
    time_once(few);
    time_once(many);
  }

  fmt::print("{:<20}{:>8.0f} ns{:>12.0f} ns{:>8.2f}\n", shape.name, few.fastest_nanoseconds,
             many.fastest_nanoseconds, many.fastest_nanoseconds / few.fastest_nanoseconds);
}

}  // namespace
}  // namespace tipstaff::bench

int main() {
  using tipstaff::bench::compare;

  fmt::print("{:<20}{:>11}{:>15}{:>8}\n", "rules differ by", "10 rules", "50,000 rules", "ratio");
  compare({"host", "host = 'h{0}.example.com'", "https://h{0}.example.com/a/b"});
  compare({"wildcard", "host = '*.h{0}.example.com'", "https://a.b.h{0}.example.com/a/b"});
  compare({"port", "host = 'example.com'\nports = [{0}]", "https://example.com:{0}/a/b"});
  compare({"path", "host = 'example.com'\npaths = ['/v1/{0}']", "https://example.com/v1/{0}/a"});
  return 0;
}
