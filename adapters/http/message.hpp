// The heads of HTTP/1 messages, as values that filters can change.
#pragma once

#include <strings.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tipstaff::http {

/// Whether two names are the same but for letter case.
inline bool same_name(std::string_view left, std::string_view right) {
  return left.size() == right.size() &&
         (left.empty() || ::strncasecmp(left.data(), right.data(), left.size()) == 0);
}

struct Field {
  std::string name;
  std::string value;

  bool operator==(const Field&) const = default;
};

/// In the order and the letter case in which they were sent. Names match in any case.
struct Fields {
  /// The first value under this name, or null.
  [[nodiscard]] const std::string* find(std::string_view name) const;
  [[nodiscard]] std::size_t count(std::string_view name) const;

  /// The members of the comma-separated lists under this name, valid until the next change.
  [[nodiscard]] std::vector<std::string_view> members(std::string_view name) const;
  [[nodiscard]] bool lists(std::string_view name, std::string_view member) const;

  /// Leaves one field of this name, in the place of the first.
  void set(std::string_view name, std::string value);
  void erase(std::string_view name);

  std::vector<Field> all;
};

/// How the end of a body is known.
struct Framing {
  enum class Kind : std::uint8_t { none, length, chunked, until_close };

  [[nodiscard]] bool has_body() const {
    return kind == Kind::length ? length > 0 : kind != Kind::none;
  }

  Kind kind = Kind::none;
  std::uint64_t length = 0;
};

struct Head {
  /// Whether its sender will keep the connection open.
  [[nodiscard]] bool persistent() const;

  /// Removes the fields that are about one connection, the proxy's credentials among them.
  void remove_hop_by_hop();

  /// 10 or 11.
  unsigned version = 11;
  Fields fields;
  /// Content-Length and Transfer-Encoding are written from this, whatever the fields say.
  Framing framing;
};

struct RequestHead : Head {
  std::string method;
  std::string target;
};

struct ResponseHead : Head {
  unsigned status = 0;
  std::string reason;
};

/// Each appends to `out`. A line break in any part throws, because it would forge a field.
void write_fields(std::string& out, const Fields& fields);
void write_head(std::string& out, RequestHead& head);
void write_head(std::string& out, ResponseHead& head);

}  // namespace tipstaff::http
