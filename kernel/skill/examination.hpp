// One file while the rules look at it. Private to screening.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/skill/document.hpp"
#include "kernel/skill/screen.hpp"

namespace tipstaff::skill {

struct Rule {
  std::string_view name;
  Layer layer;
  std::string_view reason;
};

/// It comes with a download that is run, and the two make a review.
constexpr Rule undeclared_source{"undeclared-source", Layer::capability,
                                 "takes that code from a host that the skill does not declare"};

/// What the skill has told its reader that it does.
struct Declared {
  const Manifest& manifest;
  /// The words in capitals in its SKILL.md, among which are the variables that it documents.
  std::set<std::string, std::less<>> variables;
};

class Examination {
 public:
  Examination(const File& file, std::vector<Finding>& findings)
      : file_{file}, document_{file}, findings_{findings} {}

  [[nodiscard]] const File& file() const { return file_; }
  [[nodiscard]] Document& document() { return document_; }
  [[nodiscard]] Use use_at(const Hit& hit) const { return document_.lines().at(hit.line).use; }

  /// Records a finding, unless the text forbids the thing or lists it among dangers. Any other
  /// warning only softens it: what is grave is still put to a person.
  void report(const Rule& rule, const Hit& hit);

  /// Records a finding, whatever is said about it.
  void insist(const Rule& rule, std::uint32_t number, std::string_view excerpt);

 private:
  const File& file_;
  Document document_;
  std::vector<Finding>& findings_;
  std::map<std::string_view, unsigned> counts_;
};

// Each applies some of the rules, and has a file of its own.

/// What a line, or a few together, says or does.
void find_phrases(Examination& examination);

/// What becomes of something that was decoded, downloaded or read from a store of secrets.
void find_flows(Examination& examination, const Declared& declared);

/// What a program does that the skill does not declare.
void find_undeclared(Examination& examination, const Declared& declared);

/// Whether the skill declares the host, which is as a URL writes it.
bool declares_host(const Manifest& manifest, std::string_view host);

}  // namespace tipstaff::skill
