#pragma once

#include "export/search/index.h"

namespace iosage::search {

struct BaseDashboard {
    std::string id;
    /// As exported: one a line, with all that it refers to.
    std::string objects;
    /// The run that it was made for, and its sorted nodes. Empty for one that suits any run.
    std::string session{};
    std::vector<std::string> nodes{};
};

/// What a base dashboard says of the run that it was made for.
struct BaseHints {
    /// The session of its filter, or else whatever follows a " - " in its title, the longest first.
    std::vector<std::string> sessions;
    /// The indices that it reads, as a list of patterns.
    std::string indices;
};

struct CloneTarget {
    std::string session;
    std::string index;
    Extent extent;
};

struct Clone {
    std::string id;
    /// One a line. Their ids follow from the base and the session, so importing them again adds nothing.
    std::string objects;
    std::vector<std::string> warnings;
};

BaseHints hints_of(const BaseDashboard& base);
Clone clone_dashboard(const BaseDashboard& base, const CloneTarget& target);

} // namespace iosage::search
