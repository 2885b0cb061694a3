#include "adapters/metrics/exposition.hpp"

#include <fmt/core.h>

namespace tipstaff::metrics {

void Histogram::observe(double seconds) {
  for (std::size_t at = 0; at < bounds.size(); ++at) {
    if (seconds <= bounds.at(at)) ++within.at(at);
  }
  ++count;
  sum += seconds;
}

Exposition& Exposition::counter(std::string_view name, std::string_view help) {
  return begin("counter", name, help);
}

Exposition& Exposition::gauge(std::string_view name, std::string_view help) {
  return begin("gauge", name, help);
}

void Exposition::histogram(std::string_view name, std::string_view help,
                           const Histogram& durations) {
  begin("histogram", name, help);
  for (std::size_t at = 0; at < Histogram::bounds.size(); ++at) {
    write("_bucket", labelled("le", fmt::format("{}", Histogram::bounds.at(at))),
          static_cast<double>(durations.within.at(at)));
  }
  write("_bucket", labelled("le", "+Inf"), static_cast<double>(durations.count));
  write("_sum", "", durations.sum);
  write("_count", "", static_cast<double>(durations.count));
}

std::string Exposition::labelled(std::string_view label, std::string_view text) {
  return fmt::format("{{{}=\"{}\"}}", label, text);
}

Exposition& Exposition::begin(std::string_view type, std::string_view name, std::string_view help) {
  family_ = name;
  text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
  return *this;
}

void Exposition::write(std::string_view suffix, std::string_view labels, double value) {
  text_ += fmt::format("{}{}{} {}\n", family_, suffix, labels, value);
}

}  // namespace tipstaff::metrics
