// The input chooses a secret, a wrapping and a way to cut. The rest is a response's text, in which
// a byte 0xFF plants the secret in the disguise that the following bytes choose.
#include "kernel/secret/scrubber.hpp"

#include <fmt/core.h>

#include <array>

#include "kernel/base/base64.hpp"
#include "kernel/base/sha256.hpp"
#include "tests/fuzz/targets.hpp"

namespace tipstaff::fuzz {
namespace {

using content::Wrapping;
using Pieces = std::vector<std::string_view>;

/// Fixed, because a secret that the input chose could be a part of its own placeholder.
constexpr std::array<std::string_view, 4> planted_secrets{
    "sk-Live_9zQ~", "Zy Zy Zy+Zy ~", R"(%41&amp;\n"<?>/~)", "\xC3\xA9t\xC3\xA9-\xE2\x82\xAC?~"};
constexpr std::string_view planted_placeholder = "tipstaff0123456789abcdef0123456789ab";
constexpr std::uint8_t plant_mark = 0xFF;

/// One of the three kinds of escaping. A sign of that kind is always escaped, as encoders do.
std::string escaped_at_will(std::string_view secret, unsigned kind, std::uint8_t pattern) {
  constexpr std::string_view signs = "%\\&";
  std::string spelled;
  for (std::size_t at = 0; at < secret.size(); ++at) {
    const unsigned byte = static_cast<unsigned char>(secret[at]);
    const bool chosen = (pattern >> (at % 8) & 1U) != 0 && (kind == 0 || byte < 0x80);
    if (!chosen && secret[at] != signs[kind]) {
      spelled += secret[at];
    } else if (kind == 0) {
      spelled += at % 2 == 0 ? fmt::format("%{:02X}", byte) : fmt::format("%{:02x}", byte);
    } else if (kind == 1) {
      spelled += fmt::format("\\u{:04x}", byte);
    } else {
      spelled += at % 2 == 0 ? fmt::format("&#{};", byte) : fmt::format("&#x{:X};", byte);
    }
  }
  return spelled;
}

struct PlantedText {
  std::string text;
  /// What must not come out.
  std::vector<std::string> spellings;
};

void plant(PlantedText& planted, std::string_view secret, Choices& choices) {
  const unsigned disguise = choices.byte() % 7;
  const std::uint8_t detail = choices.byte();

  if (disguise == 0) {
    planted.text += secret;
  } else if (disguise == 1) {
    planted.text += secret.substr(0, detail % secret.size());
  } else if (disguise == 2) {
    planted.text += planted.spellings.emplace_back(hex(secret));
  } else if (disguise == 3) {
    // The groups at either end are shared with the bytes around the secret.
    const std::string whole = base64(std::string(detail % 3, 'x').append(secret).append("yy"));
    planted.text += whole;
    planted.spellings.push_back(whole.substr(0, whole.size() - 2));
  } else {
    planted.text += planted.spellings.emplace_back(escaped_at_will(secret, disguise - 4, detail));
  }
}

PlantedText planted_text(std::string_view secret, Choices choices) {
  PlantedText planted{.spellings = {std::string{secret}}};
  while (!choices.rest().empty()) {
    if (const std::uint8_t byte = choices.byte(); byte != plant_mark) {
      planted.text += static_cast<char>(byte);
    } else {
      plant(planted, secret, choices);
    }
  }
  return planted;
}

std::string wrapped_text(std::string_view text, Wrapping wrapping, std::uint8_t way) {
  std::string out;
  if (wrapping == Wrapping::plain) return out.append(text);
  if (wrapping != Wrapping::websocket) {
    content::Deflater{wrapping}.deflate(text, content::Deflater::Flush::end, out);
    return out;
  }

  constexpr std::uint8_t binary = 2;
  constexpr std::uint8_t ping = 9;
  content::write_frame(out, {.opcode = binary}, {});
  for (const std::string_view piece : cut(text, way)) {
    content::write_frame(out, {}, piece);
    if (way % 2 == 1) content::write_frame(out, {.opcode = ping, .ends_message = true}, {});
  }
  content::write_frame(out, {.ends_message = true}, {});
  return out;
}

std::string unwrapped_text(std::string_view bytes, Wrapping wrapping) {
  std::string text;
  if (wrapping == Wrapping::plain) return text.append(bytes);
  if (wrapping == Wrapping::websocket) {
    content::FrameReader frames;
    while (const auto part = frames.next(bytes)) {
      text += part->payload;
    }
    return text;
  }

  content::Inflater inflater;
  for (std::size_t before = 1; before != text.size() || !bytes.empty();) {
    const auto more = inflater.inflate(bytes);
    require(more.has_value(), "what leaves is validly compressed");
    before = text.size();
    text += *more;
  }
  require(inflater.whole(), "what leaves is compressed to its end");
  return text;
}

using Table = std::shared_ptr<const secret::Substitutions>;

/// The content that a client would get. Empty if the response is cut off.
std::optional<std::string> scrubbed(const Table& table, Wrapping wrapping, const Pieces& pieces) {
  secret::Scrubber stream;
  stream.add(table);
  stream.begin_body(wrapping);

  std::string out;
  for (std::size_t at = 0; at <= pieces.size(); ++at) {
    const bool last = at == pieces.size();
    const auto more = stream.scrub_body(last ? "" : pieces[at], last);
    if (!more) return std::nullopt;
    out += *more;
  }
  return unwrapped_text(out, wrapping);
}

std::string swapped_outside_escapes(const Table& table, const Pieces& pieces) {
  secret::Replacer replacer{table, secret::Replacer::Where::outside_escapes};
  std::string out;
  for (const std::string_view piece : pieces) {
    out += replacer.feed(piece, false);
  }
  return out.append(replacer.feed({}, true));
}

}  // namespace

void scrubber(std::string_view input) {
  Choices choices{input};
  const std::string_view secret = planted_secrets.at(choices.byte() % planted_secrets.size());
  const auto wrapping = static_cast<Wrapping>(choices.byte() % 4);
  const std::uint8_t way = choices.byte();
  const auto table = std::make_shared<const secret::Substitutions>(
      secret::disguises_of(secret, planted_placeholder));

  const PlantedText planted = planted_text(secret, choices);
  secret::Scrubber at_once;
  at_once.add(table);
  std::string clean = planted.text;
  at_once.scrub_text(clean);

  for (const std::string& spelling : planted.spellings) {
    require(clean.find(spelling) == std::string::npos, "no spelling of the secret comes out");
  }
  require(at_once.replacements() > 0 || clean == planted.text, "any other text is left alone");

  const std::string sent = wrapped_text(planted.text, wrapping, way);
  require(scrubbed(table, wrapping, cut(sent, way)) == clean,
          "the result is the same in any wrapping, wherever it is cut");
  require(swapped_outside_escapes(table, cut(planted.text, way)) ==
              swapped_outside_escapes(table, {planted.text}),
          "a swap is the same wherever it is cut");

  // An origin's wrapping need not be valid.
  if (wrapping == Wrapping::plain) return;
  require(scrubbed(table, wrapping, cut(planted.text, way)) ==
              scrubbed(table, wrapping, {planted.text}),
          "a damaged wrapping has the same result wherever it is cut");
}

}  // namespace tipstaff::fuzz
