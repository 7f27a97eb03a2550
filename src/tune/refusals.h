#pragma once

#include <span>

#include "guard/sandbox/sandbox.h"

namespace iosage::tune {

/// What the guard's refusals mean for one run.
struct Refusals {
    /// Why the run does not count, to follow its name; empty if it does.
    std::string cause;
    std::string help;
    std::vector<std::string> warnings;
};

Refusals weigh_refusals(std::span<const sandbox::Refused> refused, bool has_succeeded);

} // namespace iosage::tune
