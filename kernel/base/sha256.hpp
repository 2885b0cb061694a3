#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "schemas/scalars.hpp"

namespace tipstaff {

Digest sha256(std::string_view bytes);

/// Of the parts joined, with nothing between them.
Digest sha256(std::initializer_list<std::string_view> parts);

/// The digest's 32 bytes, valid for as long as it is.
std::string_view bytes_of(const Digest& digest);

/// Two lower-case hexadecimal digits for each byte.
std::string hex(std::string_view bytes);
std::string hex(const Digest& digest);

}  // namespace tipstaff
