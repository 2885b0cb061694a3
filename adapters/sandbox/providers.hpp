// The fixed table of providers. Nothing falls back from one to another.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "adapters/sandbox/sandbox.hpp"
#include "adapters/sandbox/spec.hpp"

namespace tipstaff::sandbox {

struct Provider {
  std::string_view name;
  /// Blocks until the sandbox is ready, which takes as long as a pull when an image is missing.
  Result<Sandbox> (*open)(const Spec& spec);
  /// May be null. Starts work for `open`, once the spec has its authority and the host's variables.
  void (*begin)(Spec& spec) = nullptr;
  /// Its root is `Spec::image`, which it needs. The others refuse an image.
  bool uses_image = false;
  /// What its user must be told each time. Empty for a provider that confines.
  std::string_view warning;
};

/// The first is the default.
std::span<const Provider> providers();

/// An empty name stands for Docker when there is an image, and otherwise for the default. It fails
/// for an unknown name, and when the provider and the image do not go together.
Result<const Provider*> choose_provider(std::string_view name, std::string_view image);

/// See `clean_environment`. An image brings its own PATH and toolchains, so it gets no host's.
Environment environment_for(const Provider& provider, const Environment& host,
                            const std::vector<std::string>& passed);

}  // namespace tipstaff::sandbox
