// Prometheus's text format, version 0.0.4.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace tipstaff::metrics {

/// Of durations, in seconds.
struct Histogram {
  static constexpr std::array bounds{0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05,
                                     0.1,    0.25,  0.5,    1.0,   2.5,  10.0};

  void observe(double seconds);

  /// How many took at most each bound.
  std::array<std::uint64_t, bounds.size()> within{};
  std::uint64_t count = 0;
  double sum = 0;
};

/// Nothing is escaped: every name, label and help text is one of Tipstaff's own constants.
class Exposition {
 public:
  static constexpr std::string_view media_type = "text/plain; version=0.0.4; charset=utf-8";

  /// Each begins a family. The samples that follow belong to it.
  Exposition& counter(std::string_view name, std::string_view help);
  Exposition& gauge(std::string_view name, std::string_view help);

  template <class Number>
  void sample(Number value) {
    write("", "", static_cast<double>(value));
  }

  template <class Number>
  Exposition& sample(std::string_view label, std::string_view text, Number value) {
    write("", labelled(label, text), static_cast<double>(value));
    return *this;
  }

  void histogram(std::string_view name, std::string_view help, const Histogram& durations);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  static std::string labelled(std::string_view label, std::string_view text);
  Exposition& begin(std::string_view type, std::string_view name, std::string_view help);
  void write(std::string_view suffix, std::string_view labels, double value);

  std::string family_;
  std::string text_;
};

}  // namespace tipstaff::metrics
