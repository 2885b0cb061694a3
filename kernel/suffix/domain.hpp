#pragma once

#include "schemas/scalars.hpp"

namespace tipstaff::net {

/// The widest name around the host that one party owns, by the Public Suffix List: "example.co.uk"
/// for "www.example.co.uk". Empty for an address, and for a public suffix itself.
///
/// The list changes with the library, so a verdict that depends on it takes this as an input.
Host registrable_domain(const Host& host);

}  // namespace tipstaff::net
