#pragma once

#include "detect/finding.h"

namespace iosage::detect {

/// The ends of a forecast's range, as parts of the expected saving. docs/figures.md says how often they hold.
inline constexpr double least_part_of_saving = 0.5;
inline constexpr double most_part_of_saving = 1.3;

/// The same share of every part but the metadata calls.
constexpr TimeParts shares_of_transfers(double share) {
    return {share, share, 0, share};
}

/// Of the time in which a finding's files move data, the share that their busy ranks would not need at the reference.
double share_beyond_reference(const JobView& job, const Finding& finding);

/// Says which parts of its files' time a pattern accounts for.
void estimate_excess(const JobView& job, const Card& card, Finding& finding);

/// From its excess: the saving, the speed-ups, and whether the finding is worth changing.
void forecast_gain(const JobView& job, Finding& finding);

} // namespace iosage::detect
