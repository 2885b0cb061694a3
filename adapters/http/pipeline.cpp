#include "adapters/http/pipeline.hpp"

#include <algorithm>

namespace tipstaff::http {
namespace {

Hook body_hook(Direction direction) {
  return direction == Direction::outward ? Hook::request_body : Hook::response_body;
}

}  // namespace

Pipeline::Pipeline(std::span<const FilterMaker> makers, const Passage& passage)
    : passage_{passage} {
  for (const FilterMaker& make : makers) {
    if (auto filter = make(passage_)) filters_.push_back(std::move(filter));
  }
}

bool Pipeline::reads(Direction direction) const {
  return std::ranges::any_of(
      filters_, [direction](const auto& filter) { return filter->needs(body_hook(direction)); });
}

template <class... Parts>
io::Task<Objection> Pipeline::through(Hook hook, io::Task<Objection> (Filter::*call)(Parts&...),
                                      Parts&... parts) {
  const bool outward = hook == Hook::request_head || hook == Hook::request_body;
  for (std::size_t step = 0; step < filters_.size(); ++step) {
    Filter& filter = *filters_[outward ? step : filters_.size() - 1 - step];
    if (!filter.needs(hook)) continue;

    Objection objection = co_await (filter.*call)(parts...);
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
  return through(Hook::request_head, &Filter::request_head, head);
}

io::Task<Objection> Pipeline::pass(ResponseHead& head, Inflow& body) {
  return through(Hook::response_head, &Filter::response_head, head, body);
}

io::Task<Objection> Pipeline::pass(Piece& piece, Direction direction) {
  const bool outward = direction == Direction::outward;
  return through(body_hook(direction), outward ? &Filter::request_body : &Filter::response_body,
                 piece);
}

}  // namespace tipstaff::http
