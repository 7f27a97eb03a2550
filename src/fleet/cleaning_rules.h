#pragma once

#include <array>
#include <string_view>

#include "core/profile.h"

namespace iosage::fleet {

/// The paper's reasons to leave a log out, in its order, and one for traces that it did not have.
struct CleaningRule {
    std::string_view name;
    /// Follows "jobs".
    std::string_view kept;
};
inline constexpr std::array<CleaningRule, 6> cleaning_rules{{{"no_posix", "with POSIX records"},
                                                             {"short", "that ran for 1 s or more"},
                                                             {"few_bytes", "that moved 1 KiB or more"},
                                                             {"no_requests", "with a read or a write"},
                                                             {"no_durations", "whose calls were timed"},
                                                             {"negative_time", "without a negative time"}}};

/// The name of the first rule that a log fails; empty if it passes all.
std::string_view failed_cleaning_rule(const Profile& profile);

} // namespace iosage::fleet
