#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "adapters/http/filter.hpp"

namespace tipstaff::http {

enum class Direction : std::uint8_t { outward, inward };

/// The filters of one exchange, in order. The first objection ends a pass.
class Pipeline {
 public:
  Pipeline(std::span<const FilterMaker> makers, const Passage& passage);

  /// Puts a filter of the proxy's own before the others.
  void prepend(std::unique_ptr<Filter> filter) {
    filters_.insert(filters_.begin(), std::move(filter));
  }

  [[nodiscard]] bool empty() const { return filters_.empty(); }

  /// Whether any filter would look at a piece that goes this way now.
  [[nodiscard]] bool reads(Direction direction) const;

  void before_verdict(const RequestHead& head, gate::Judge& plea);
  io::Task<Objection> pass(RequestHead& head);
  io::Task<Objection> pass(ResponseHead& head, Inflow& body);
  io::Task<Objection> pass(Piece& piece, Direction direction);

 private:
  template <class... Parts>
  io::Task<Objection> through(Hook hook, io::Task<Objection> (Filter::*call)(Parts&...),
                              Parts&... parts);

  Passage passage_;
  std::vector<std::unique_ptr<Filter>> filters_;
};

}  // namespace tipstaff::http
