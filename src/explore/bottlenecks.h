#pragma once

#include "explore/rule_book.h"

namespace iosage::explore {

/// The causes of lost time, and the one to which each cell is attributed.
struct Attribution {
    static constexpr std::uint16_t nobody = UINT16_MAX;

    std::vector<Bottleneck> findings;
    /// By cell: an index into `findings`, and the seconds lost there.
    std::vector<std::uint16_t> owners;
    std::vector<double> lost;
};

/// Places the diagnosis's findings among the cells, and tries each of the user's rules on each family of files. A call
/// belongs to one finding at most: a rule whose calls a costlier one has taken becomes a further reason of that one.
Attribution find_bottlenecks(const Aggregate& aggregate, const CellList& cells, const RuleBook& book,
                             const std::vector<detect::Card>& cards, unsigned threads);

/// WisIO's level for an angle.
Severity level_of_angle(double degrees);
/// From low to critical, by the part of the run that is lost.
Severity level_of_share(double share_of_run);

} // namespace iosage::explore
