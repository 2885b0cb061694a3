#pragma once

#include <memory>

#include "actors/ports/classifier.hpp"
#include "adapters/net/loop.hpp"
#include "kernel/content/classifier.hpp"

namespace tipstaff::screen {

/// Asks the classifier at the settings' URL, directly and never through a proxy.
std::unique_ptr<actors::Classifier> http_classifier(io::Loop& loop,
                                                    content::ScreenSettings settings);

}  // namespace tipstaff::screen
