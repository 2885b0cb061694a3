#include "kernel/import/import.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <boost/json/parse.hpp>
#include <boost/json/stream_parser.hpp>

#include "kernel/action/canonical_json.hpp"
#include "kernel/import/reading.hpp"
#include "kernel/policy/draft.hpp"
#include "kernel/policy/policy.hpp"

namespace tipstaff::importing {
namespace {

Result<boost::json::value> parse_document(std::string_view file, std::string_view json) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (json.starts_with(byte_order_mark)) json.remove_prefix(byte_order_mark.size());
  if (json.find('\0') != std::string_view::npos) {
    return failure(fmt::format("{}: it is not UTF-8 text; if it is UTF-16, save it again", file));
  }

  boost::json::stream_parser parser;
  boost::json::error_code error;
  const std::size_t read = parser.write(json.data(), json.size(), error);
  if (!error) parser.finish(error);
  if (error) {
    const auto line = std::ranges::count(json.substr(0, read), '\n') + 1;
    return failure(
        fmt::format("{}:{}: {}; it must be JSON in UTF-8, which has no comments or trailing commas",
                    file, line, error.message()));
  }

  // Of two keys the parser would keep one, and the other may be the one that denies.
  const Result<std::string> canonical = canonical_json(json);
  if (!canonical) return failure(fmt::format("{}: {}", file, canonical.error()));

  // In that form 443.0 is a whole number.
  return boost::json::parse(*canonical);
}

bool has_either(const boost::json::value& top, std::string_view one, std::string_view other) {
  return top.is_object() && (top.get_object().contains(one) || top.get_object().contains(other));
}

std::string preface_of(const Imported& imported) {
  std::string preface = fmt::format("# Imported from a policy for {}.\n", imported.format);
  for (const Difference& one : imported.differences) {
    preface +=
        policy::toml_comment(fmt::format("{}: {}: {}", name_of(one.effect), one.where, one.text));
  }
  return preface + "\n";
}

}  // namespace

std::string_view name_of(Effect effect) {
  if (effect == Effect::looser) return "looser";
  return effect == Effect::stricter ? "stricter" : "note";
}

Result<Imported> import_policy(std::string_view file, std::string_view json,
                               const Surroundings& surroundings) {
  const Result<boost::json::value> top = parse_document(file, json);
  if (!top) return failure(top.error());

  const bool of_prax = has_either(*top, "rules", "default");
  if (of_prax == has_either(*top, "network", "filesystem")) {
    return failure(
        fmt::format(R"({}: it must be an object, with either Prax's "default" and "rules" or )"
                    R"(sandbox-runtime's "network" and "filesystem")",
                    file));
  }

  Report report;
  Object root{report, top->get_object(), ""};
  const std::string tables = of_prax ? from_prax(root) : from_sandbox_runtime(root, surroundings);
  if (report.mistake) return failure(fmt::format("{}: {}", file, *report.mistake));

  Imported imported{.format = of_prax ? "prax" : "sandbox-runtime",
                    .differences = std::move(report.differences)};
  std::ranges::stable_sort(imported.differences, {}, &Difference::effect);
  imported.policy = preface_of(imported) + tables;

  const auto compiled = policy::compile({.path = "the result", .text = imported.policy});
  if (!compiled) return failure(fmt::format("{}: {}", file, compiled.error()));
  return imported;
}

}  // namespace tipstaff::importing
