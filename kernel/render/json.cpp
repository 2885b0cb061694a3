#include "kernel/render/json.hpp"

#include <fmt/core.h>

#include <cmath>
#include <iterator>
#include <utility>

#include "kernel/base/sha256.hpp"
#include "kernel/render/annotations.hpp"
#include "kernel/render/record.hpp"
#include "kernel/text/time.hpp"
#include "kernel/text/utf8.hpp"
#include "schemas/log.codec.hpp"

namespace tipstaff::render {
namespace {

/// Removes one character from the front of `bytes`, or one byte that begins none.
char32_t take_character(std::string_view& bytes) {
  constexpr text::Character replacement{.code = 0xfffd, .size = 1};
  const text::Character first = text::first_character(bytes).value_or(replacement);
  bytes.remove_prefix(first.size);
  return first.code;
}

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  while (!text.empty()) {
    const std::uint32_t character = take_character(text);
    if (character == '"' || character == '\\') out += '\\';

    if (character >= ' ' && character <= '~') {
      out += static_cast<char>(character);
    } else if (character == '\n') {
      out += "\\n";
    } else if (character < 0x10000) {
      fmt::format_to(std::back_inserter(out), "\\u{:04x}", character);
    } else {
      fmt::format_to(std::back_inserter(out), "\\u{:04x}\\u{:04x}", 0xd7c0 + (character >> 10U),
                     0xdc00 + (character & 0x3ffU));
    }
  }
  out += '"';
}

class JsonWriter {
 public:
  void object(capnp::DynamicStruct::Reader value) {
    out_ += '{';
    for (const auto field : value.getSchema().getNonUnionFields()) {
      member(value, field);
    }
    if (const auto chosen = chosen_member(value)) member(value, *chosen);
    out_ += '}';
  }

  std::string take() { return std::move(out_); }

 private:
  void separate() {
    if (out_.back() != '{' && out_.back() != '[') out_ += ',';
  }

  void member(capnp::DynamicStruct::Reader owner, capnp::StructSchema::Field field) {
    separate();
    append_json_string(out_, field_name(field));
    out_ += ':';

    const Annotations notes = annotations_of(field);
    if (notes.optional && !owner.has(field)) {
      out_ += "null";
    } else {
      any(owner.get(field), notes.type);
    }
  }

  void array(capnp::DynamicList::Reader list, std::string_view type) {
    out_ += '[';
    for (const auto& element : list) {
      separate();
      any(element, type);
    }
    out_ += ']';
  }

  void integer(std::int64_t number, std::string_view type) {
    if (type != "Instant") {
      out_ += std::to_string(number);
    } else if (number == 0) {
      out_ += "null";
    } else {
      append_json_string(out_, text::format_instant(Instant{Duration{number}}));
    }
  }

  void enumerant(capnp::DynamicEnum value) {
    KJ_IF_MAYBE (known, value.getEnumerant()) {
      append_json_string(out_, view_of(known->getProto().getName()));
    } else {
      out_ += std::to_string(value.getRaw());
    }
  }

  void any(const capnp::DynamicValue::Reader& value, std::string_view type) {
    switch (value.getType()) {
      case capnp::DynamicValue::STRUCT:
        return object(value.as<capnp::DynamicStruct>());
      case capnp::DynamicValue::LIST:
        return array(value.as<capnp::DynamicList>(), type);
      case capnp::DynamicValue::ENUM:
        return enumerant(value.as<capnp::DynamicEnum>());
      case capnp::DynamicValue::TEXT:
        return append_json_string(out_, view_of(value.as<capnp::Text>()));
      case capnp::DynamicValue::DATA:
        return append_json_string(out_, hex(view_of(value.as<capnp::Data>())));
      case capnp::DynamicValue::INT:
        return integer(value.as<std::int64_t>(), type);
      case capnp::DynamicValue::UINT:
        out_ += std::to_string(value.as<std::uint64_t>());
        return;
      case capnp::DynamicValue::BOOL:
        out_ += value.as<bool>() ? "true" : "false";
        return;
      case capnp::DynamicValue::FLOAT:
        out_ += std::isfinite(value.as<double>()) ? fmt::format("{}", value.as<double>()) : "null";
        return;
      default:
        out_ += "null";
    }
  }

  std::string out_;
};

}  // namespace

std::string json_string(std::string_view text) {
  std::string out;
  append_json_string(out, text);
  return out;
}

std::string json(capnp::DynamicStruct::Reader value) {
  JsonWriter writer;
  writer.object(value);
  return writer.take();
}

std::string json(const Record& record) {
  return json_as<wire::Record>(record, wire::write);
}

}  // namespace tipstaff::render
