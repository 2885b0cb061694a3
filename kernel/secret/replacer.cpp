#include "kernel/secret/replacer.hpp"

#include <algorithm>
#include <utility>

#include "kernel/text/utf8.hpp"

namespace tipstaff::secret {
namespace {

using content::Escaping;

struct Spelling {
  /// Zero unless the text starts with the whole word.
  std::size_t size = 0;
  bool ran_out = false;
};

/// How many bytes at the start of `word` the glyph stands for.
std::size_t bytes_spelled(const content::Glyph& glyph, std::string_view word, Escaping escaping) {
  if (glyph.code >= 0x80 && glyph.size > 1 && escaping != Escaping::percent) {
    const auto character = text::first_character(word);
    if (character && character->code == glyph.code) return character->size;
  }
  if (glyph.code == static_cast<unsigned char>(word.front())) return 1;
  return escaping == Escaping::percent && glyph.code == '+' && word.front() == ' ' ? 1 : 0;
}

Spelling spelling_of(std::string_view word, std::string_view text, Escaping escaping) {
  std::size_t used = 0;
  while (!word.empty()) {
    const content::Glyph glyph = content::first_glyph(text.substr(used), escaping);
    if (glyph.size == 0) return {.ran_out = true};

    const std::size_t spelled = bytes_spelled(glyph, word, escaping);
    if (spelled == 0) return {};
    word.remove_prefix(spelled);
    used += glyph.size;
  }
  return {used};
}

}  // namespace

Substitutions::Substitutions(std::vector<Substitution> all) : all_{std::move(all)} {
  for (std::size_t position = 0; position < all_.size(); ++position) {
    sieve_.admit(position, all_[position].word);
  }
}

std::size_t Substitutions::reach() const {
  std::size_t longest = 0;
  for (const Substitution& one : all_) {
    longest = std::max(longest, one.word.size());
  }
  return longest * content::longest_glyph;
}

Replacer::Match Replacer::match_at(std::string_view text) const {
  const content::Sieve::Groups groups = table_->sieve_.groups_at(text);

  Match best;
  for (std::size_t position = 0; position < table_->all_.size(); ++position) {
    if ((groups >> (position % content::Sieve::group_count) & 1) == 0) continue;

    for (const Escaping escaping :
         {Escaping::none, Escaping::percent, Escaping::json, Escaping::markup}) {
      const Spelling spelling = spelling_of(table_->all_[position].word, text, escaping);
      if (spelling.size > best.size) best = {spelling.size, position, best.open};
      best.open = best.open || spelling.ran_out;
    }
  }
  return best;
}

std::string Replacer::latest_with(std::string_view more) const {
  const auto end_of = [](std::string_view text) {
    return std::string{text.substr(text.size() - std::min(text.size(), content::longest_glyph))};
  };
  return end_of(latest_ + end_of(more));
}

std::string_view Replacer::feed(std::string_view bytes, bool last) {
  if (!held_.empty()) {
    joined_.swap(held_);
    bytes = joined_.append(bytes);
  }

  const bool wary = where_ == Where::outside_escapes;
  changed_.clear();
  std::size_t copied = 0;
  std::size_t at = 0;
  while ((at = table_->sieve_.next(bytes, at)) < bytes.size()) {
    const Match match = match_at(bytes.substr(at));
    if (match.open && !last) break;
    if (match.size == 0 ||
        (wary && content::ends_inside_escape(latest_with(bytes.substr(0, at))))) {
      ++at;
      continue;
    }

    changed_.append(bytes.substr(copied, at - copied));
    changed_.append(table_->all_[match.position].replacement);
    replaced_.insert(match.position);
    ++replacements_;
    copied = at += match.size;
  }

  held_ = bytes.substr(at);
  if (wary) latest_ = last ? "" : latest_with(bytes.substr(0, at));
  if (copied == 0) return bytes.substr(0, at);
  return changed_.append(bytes.substr(copied, at - copied));
}

}  // namespace tipstaff::secret
