#include "schemas/boxed.hpp"

#include <string>

#include "tests/support/catch.hpp"

namespace tipstaff {

TEST_CASE("a boxed value is copied and compared like an optional one") {
  const Boxed<std::string> absent;
  const Boxed<std::string> original{"first"};
  Boxed<std::string> copy = original;
  CHECK(copy == original);

  copy->append(", changed");
  CHECK(*original == "first");
  CHECK(copy != original);
  CHECK(copy != absent);
  CHECK(absent != copy);

  copy = absent;
  CHECK_FALSE(copy);
  CHECK(copy == absent);
}

}  // namespace tipstaff
