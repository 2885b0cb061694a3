#pragma once

#include <string>
#include <string_view>

namespace tipstaff::sandbox {

/// A JKS key store that trusts each certificate of a PEM bundle, under Java's default password.
/// Every Java reads this format as its `cacerts`, and it takes no parsing of certificates to write.
std::string java_keystore(std::string_view bundle);

}  // namespace tipstaff::sandbox
