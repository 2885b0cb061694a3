// The annotations of schemas/values.capnp, as a walk over a schema meets them.
#pragma once

#include <capnp/dynamic.h>

#include <cstdint>
#include <optional>
#include <string_view>

namespace tipstaff::render {

inline std::string_view view_of(kj::StringPtr text) {
  return {text.cStr(), text.size()};
}

inline std::string_view view_of(capnp::Data::Reader data) {
  return {data.asChars().begin(), data.size()};
}

inline std::string_view field_name(capnp::StructSchema::Field field) {
  return view_of(field.getProto().getName());
}

/// The member that is set, if the struct is a union.
inline std::optional<capnp::StructSchema::Field> chosen_member(capnp::DynamicStruct::Reader value) {
  KJ_IF_MAYBE (member, value.which()) {
    return *member;
  }
  return std::nullopt;
}

struct Annotations {
  /// The name that `$as` gives, or nothing.
  std::string_view type;
  bool optional = false;
};

inline Annotations annotations_of(capnp::StructSchema::Field field) {
  // The compiler gives annotations no C++ names. These ids follow from the file's id and the names.
  constexpr std::uint64_t as_id = 0xe99a8d3bc3a3636a;
  constexpr std::uint64_t optional_id = 0xcc670291208dffd9;

  Annotations found;
  for (const auto annotation : field.getProto().getAnnotations()) {
    if (annotation.getId() == as_id) found.type = view_of(annotation.getValue().getText());
    if (annotation.getId() == optional_id) found.optional = true;
  }
  return found;
}

}  // namespace tipstaff::render
