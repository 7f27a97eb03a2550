#pragma once

#include "support/jobfiles/format.h"

namespace iosage::jobfiles {

/// A name of a query, such as "parameter[key=NumAggregators]", taken apart.
struct Selector {
    explicit Selector(std::string_view step);

    std::string_view element;
    /// Empty if any element of that name will do.
    std::string_view attribute;
    std::string_view value;
};

struct KeySearch {
    /// In the file's order; groups as well as settings.
    std::vector<const Entry*> matches;
    /// The entries that match the start of the key, but have no member for its next name.
    std::vector<const Entry*> dead_ends;
};

KeySearch search_key(const Outline& outline, Names key);

/// Puts XML's root element before a key that starts below it.
std::vector<std::string> full_key(const Outline& outline, Names key);

} // namespace iosage::jobfiles
