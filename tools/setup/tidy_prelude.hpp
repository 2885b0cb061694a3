// Read by clang-tidy before each unit, and by no compiler.
//
// Cap'n Proto 0.9's blob.h makes two comparisons that g++ accepts as C++20 and clang does not.
#pragma once

namespace kj {
class StringPtr;
}

namespace capnp {
bool operator==(const char* left, const kj::StringPtr& right);
bool operator!=(const char* left, const kj::StringPtr& right);
}  // namespace capnp
