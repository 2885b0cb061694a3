#include "adapters/http/pipeline.hpp"

namespace tipstaff::http {

Pipeline::Pipeline(std::span<const FilterMaker> makers, const Passage& passage)
    : passage_{passage} {
  for (const FilterMaker& make : makers) {
    if (auto filter = make(passage_)) filters_.push_back(std::move(filter));
  }
}

template <class... Parts>
io::Task<Objection> Pipeline::through(Direction direction,
                                      io::Task<Objection> (Filter::*hook)(Parts&...),
                                      Parts&... parts) {
  for (std::size_t step = 0; step < filters_.size(); ++step) {
    Filter& filter = *filters_[direction == Direction::outward ? step : filters_.size() - 1 - step];
    Objection objection = co_await (filter.*hook)(parts...);
    if (objection) co_return objection;
  }
  co_return std::nullopt;
}

void Pipeline::before_verdict(const RequestHead& head, gate::Judge& plea) {
  for (const auto& filter : filters_) {
    filter->before_verdict(head, plea);
  }
}

io::Task<Objection> Pipeline::pass(RequestHead& head) {
  return through(Direction::outward, &Filter::request_head, head);
}

io::Task<Objection> Pipeline::pass(ResponseHead& head, Inflow& body) {
  return through(Direction::inward, &Filter::response_head, head, body);
}

io::Task<Objection> Pipeline::pass(Piece& piece, Direction direction) {
  const bool outward = direction == Direction::outward;
  return through(direction, outward ? &Filter::request_body : &Filter::response_body, piece);
}

}  // namespace tipstaff::http
