// Where a password goes in a login request, and how it is recognised in a response.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/secret/replacer.hpp"
#include "kernel/secret/tickets.hpp"

namespace tipstaff::secret {

/// What a site's responses show where they had a password.
constexpr std::string_view hidden_password = "hidden-by-tipstaff";

/// Where the ticket's placeholder is the whole value of its field, in a form or in JSON. For an
/// input with no name, any field that is named like a password will do.
std::optional<std::size_t> find_password_field(std::string_view content_type, std::string_view body,
                                               const Ticket& ticket);

/// For all of the site's responses. None for a password that could be an ordinary word of a page:
/// replacing that would break the page, and show which word it is.
std::vector<Substitution> disguises_of_password(std::string_view password);

/// For the response to the login request alone: any password, between quotes or other delimiters.
std::vector<Substitution> echoes_of_password(std::string_view password);

}  // namespace tipstaff::secret
