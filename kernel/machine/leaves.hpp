// Reaching into the nested unions of inputs and events.
#pragma once

#include <type_traits>
#include <variant>

namespace tipstaff {

/// One of the schemas' unions, each of which derives from a std::variant.
template <class Value>
concept Union = requires { typename Value::Variant; };

/// Calls `use` with the struct at the bottom of a nest of variants.
template <class Nest, class Use>
void visit_leaf(Nest& nest, const Use& use) {
  if constexpr (Union<Nest>) {
    std::visit([&](auto& member) { visit_leaf(member, use); }, nest);
  } else {
    use(nest);
  }
}

template <class Leaf, class Nest>
inline constexpr bool can_hold = std::is_same_v<Leaf, Nest>;

template <class Leaf, class... Members>
inline constexpr bool can_hold<Leaf, std::variant<Members...>> = (can_hold<Leaf, Members> || ...);

template <class Leaf, Union Nest>
inline constexpr bool can_hold<Leaf, Nest> = can_hold<Leaf, typename Nest::Variant>;

/// Null when the nest holds something else.
template <class Leaf>
const Leaf* as(const Leaf& leaf) {
  return &leaf;
}

template <class Leaf, class... Members>
const Leaf* as(const std::variant<Members...>& nest) {
  static_assert(can_hold<Leaf, std::variant<Members...>>);
  const Leaf* found = nullptr;
  const auto look_in = [&]<class Member>(const Member* member) {
    if constexpr (can_hold<Leaf, Member>) {
      if (member != nullptr) found = as<Leaf>(*member);
    }
  };
  (look_in(std::get_if<Members>(&nest)), ...);
  return found;
}

template <class Leaf, class Nest>
bool is(const Nest& nest) {
  return as<Leaf>(nest) != nullptr;
}

}  // namespace tipstaff
