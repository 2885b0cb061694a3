// What the proxy tells a client when it will not, or cannot, carry something.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "adapters/http/message.hpp"
#include "schemas/terms.values.hpp"

namespace tipstaff::http {

struct Rejection {
  /// The report on one line of ASCII, fit for a header or a record.
  [[nodiscard]] std::string essence() const;

  /// Zero when the connection is to be dropped without a word.
  unsigned status = 0;
  /// For a person or an agent to read. It may be recorded, so it holds no secret.
  std::string report;
};

/// Empty to go on.
using Objection = std::optional<Rejection>;

/// With a report of one sentence.
Rejection saying(unsigned status, std::string_view cause);

/// 407, with how to send a token.
Rejection unauthenticated(std::string_view cause);

/// 403, with the rule and the next step.
Rejection denied(const Action& action, const Verdict& verdict);

/// 503: Tipstaff could not decide or record.
Rejection unavailable(std::string_view cause);

/// 502: it was allowed, and the origin failed.
Rejection origin_failed(std::string_view cause);

/// A failure that the client is to see as it would without the proxy: the connection ends.
Rejection dropped(std::string_view cause);

/// The whole response. The essence is in the reason phrase and a header as well, because many
/// clients show no body. `request` is null when none could be read.
void write_rejection(std::string& out, const Rejection& rejection, const RequestHead* request,
                     bool keep_open);

}  // namespace tipstaff::http
