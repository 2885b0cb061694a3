// A byte range could cut a secret into parts too small to recognise. So the origin is asked for a
// margin on either side, which is searched with the rest and then cut off.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tipstaff::secret {

/// The part of a widened response that the client asked for.
struct Excerpt {
  /// Takes the next bytes of the response, and returns those that belong to the excerpt.
  std::string_view take(std::string_view bytes);

  std::uint64_t skip = 0;
  /// Zero when the range lies past the end of the resource.
  std::uint64_t size = 0;
  std::string content_range;
};

class WidenedRange {
 public:
  /// Empty unless the value of the Range header is one range of bytes.
  static std::optional<WidenedRange> of(std::string_view range, std::uint64_t margin);

  /// What to send in its place.
  [[nodiscard]] std::string header() const;

  /// Empty unless the origin's Content-Range has the margins, as far as the resource does.
  [[nodiscard]] std::optional<Excerpt> excerpt_of(std::string_view content_range) const;

 private:
  /// Without a first byte, `last_` counts bytes from the end.
  std::optional<std::uint64_t> first_;
  std::optional<std::uint64_t> last_;
  std::uint64_t margin_ = 0;
};

}  // namespace tipstaff::secret
