#include "kernel/suffix/domain.hpp"

#include <libpsl.h>

#include "kernel/net/host.hpp"

namespace tipstaff::net {

Host registrable_domain(const Host& host) {
  if (is_address(host)) return {};

  // Null also when the library was built without a list: no host is then below any site.
  const char* domain = psl_registrable_domain(psl_builtin(), host.text.c_str());
  return {domain == nullptr ? "" : domain};
}

}  // namespace tipstaff::net
