@0xd3a1c0f4b5e69701;
# Annotations that shape the plain C++ values generated from these schemas. They have no effect on
# the encoding, and a client in another language can ignore them.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("tipstaff::wire");

annotation as(field) :Text;
# The field, or each element of a list, has this type from scalars.hpp. `Instant` is milliseconds
# since the Unix epoch, `Duration` is milliseconds, and `Digest` is 32 bytes of SHA-256.

annotation optional(field) :Void;
# A null pointer means that there is no value.

annotation boxed(field) :Void;
# The optional value is kept apart, because it would make every other member of a union larger.

annotation keyedBy(field) :Text;
# The list is a map: sorted by this field of its elements, and no key occurs twice.
