#include "adapters/sandbox/namespaces.hpp"

#include "tests/support/catch.hpp"

namespace tipstaff::sandbox {

TEST_CASE("Each way of blocking namespaces has its own fix") {
  const auto explained = [](const NamespaceSettings& settings) {
    return explain_blocked_namespaces(settings, "/opt/tipstaff-init");
  };

  CHECK_THAT(explained({.restricted_by_apparmor = true}),
             test::contains("\"/opt/tipstaff-init\" flags=(unconfined) { userns, }"));
  CHECK_THAT(explained({.switched_off = true}), test::contains("unprivileged_userns_clone=1"));
  CHECK_THAT(explained({.zero_limit = "user.max_net_namespaces"}),
             test::contains("sysctl -w user.max_net_namespaces="));
  CHECK_THAT(explained({}), test::contains("container"));
}

}  // namespace tipstaff::sandbox
