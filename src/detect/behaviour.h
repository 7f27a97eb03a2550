#pragma once

#include <vector>

#include "detect/families.h"

namespace iosage::detect {

/// Counts are judged on this many of the busiest ranks, so that a job of 100,000 ranks is measured by
/// the same floors as the small ones that the model learned from.
inline constexpr std::size_t reference_ranks = 8;

/// What a job did to a set of files.
struct Behaviour {
    Amounts amounts;
    double processes = 1;

    /// The shares of the requests, metadata calls and data files that fall to the reference ranks.
    double request_focus = 1;
    double metadata_focus = 1;
    double file_focus = 1;

    /// 0 if all ranks move equally many bytes, 1 if one moves them all: the coefficient of variation over
    /// its maximum. Empty if ranks cannot be compared.
    std::optional<double> concentration;
    double busiest_rank_share = 0;
    std::int64_t busiest_rank = 0;
    /// The ranks that move most of the bytes, if they are few and not all; busiest first.
    std::vector<std::int64_t> leading_ranks;
    double active_ranks = 0;

    /// On the rank for which each is greatest.
    double slowest_seconds = 0;
    double slowest_metadata_seconds = 0;
};

/// Measures sets of files of one job, reusing its working memory.
class BehaviourMeter {
public:
    explicit BehaviourMeter(const Activity& activity) : activity_(activity), loads_(activity.ranks.size()) {}

    Behaviour measure(const FileList& files);

private:
    struct Load {
        double bytes = 0;
        double requests = 0;
        double metadata_calls = 0;
        double files = 0;
        double seconds = 0;
        double metadata_seconds = 0;
        bool in_use = false;
    };

    void add(const FileUse& file);
    double focus(double Load::* quantity);
    void measure_balance(Behaviour& behaviour);

    const Activity& activity_;
    std::vector<Load> loads_;
    Load everyone_;
    std::vector<std::uint32_t> used_ranks_;
};

} // namespace iosage::detect
