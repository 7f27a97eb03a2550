#pragma once

namespace iosage::fuzz {

/// Some analyses take ten times as long as the reading, so fuzzing runs them on a sample. A replay runs them all.
inline unsigned slow_step_period = 1;

/// The period is a prime, so that each of an input's steps gets its turn.
inline bool takes_slow_step() {
    static unsigned steps = 0;
    return ++steps % slow_step_period == 0;
}

} // namespace iosage::fuzz
