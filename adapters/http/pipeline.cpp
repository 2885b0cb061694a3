#include "adapters/http/pipeline.hpp"

namespace tipstaff::http {

Pipeline::Pipeline(std::span<const FilterMaker> makers, const Passage& passage)
    : passage_{passage} {
  for (const FilterMaker& make : makers) {
    if (auto filter = make(passage_)) filters_.push_back(std::move(filter));
  }
}

template <class Part>
io::Task<Objection> Pipeline::through(io::Task<Objection> (Filter::*hook)(Part&), Part& part,
                                      Direction direction) {
  for (std::size_t step = 0; step < filters_.size(); ++step) {
    Filter& filter = *filters_[direction == Direction::outward ? step : filters_.size() - 1 - step];
    Objection objection = co_await (filter.*hook)(part);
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
  return through(&Filter::request_head, head, Direction::outward);
}

io::Task<Objection> Pipeline::pass(ResponseHead& head) {
  return through(&Filter::response_head, head, Direction::inward);
}

io::Task<Objection> Pipeline::pass(Piece& piece, Direction direction) {
  const bool outward = direction == Direction::outward;
  return through(outward ? &Filter::request_body : &Filter::response_body, piece, direction);
}

}  // namespace tipstaff::http
