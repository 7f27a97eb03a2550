#pragma once

#include "detect/behaviour.h"

/// Benchmark runs show a pattern both widely and often, so a model could learn either sign alone. These
/// variants of a run keep one sign and lose the pattern, by construction.
namespace iosage::train {

/// The same shares in a job of a few dozen calls.
detect::Behaviour miniature(const detect::Behaviour& run);

/// The same counts within an even, sequential stream of many times the bytes, enough to make every file large.
detect::Behaviour diluted(const detect::Behaviour& run);

} // namespace iosage::train
