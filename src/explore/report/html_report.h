#pragma once

#include <string>
#include <vector>

#include "explore/exploration.h"

namespace iosage::explore {

/// What stands above an exploration's charts.
struct PageLead {
    std::string source;
    std::string program;
    /// HTML.
    std::string section;
    /// Those that the section gives.
    std::vector<std::string> warnings;
};

/// One page that needs no other file and no network.
std::string render_html(const PageLead& lead, const Exploration& exploration);
/// The same, led by the exploration's findings.
std::string render_html(const Exploration& exploration);

} // namespace iosage::explore
