#pragma once

#include <array>
#include <map>

#include "explore/aggregate/aggregate.h"

namespace iosage::explore {

/// What tells a program's trace from another's, whatever its length, its folders and its tracer.
struct Signature {
    /// What a tracer sees: POSIX reads and writes; also opens and changes to names; or any call.
    enum class Visibility : std::uint8_t { transfers, common_calls, all_calls };
    /// A count for each trait, and the least visibility that shows it.
    using Traits = std::map<std::pair<std::string, Visibility>, double>;

    std::string format;
    Visibility visibility = Visibility::all_calls;
    /// On the program's own files: operations with their sizes.
    Traits operations;
    /// The extensions of those files, with what is done to them.
    Traits files;
    /// The names of the modules, settings and system files that it opens.
    Traits surroundings;
};

Signature signature_of(const Aggregate& aggregate);

/// From 0 for the same behaviour to 1 for nothing in common, in what both tracers can see.
double distance_between(const Signature& first, const Signature& second);

} // namespace iosage::explore
