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

    /// On the rank for which it is greatest.
    double slowest_seconds = 0;
    /// Of `slowest_seconds`. Each layer is taken to wait for the slowest rank of the one below.
    TimeParts time;
    /// The part of them that timers measured, and not samples.
    double call_seconds = 0;
    /// That rank, as `RankUse` gives it.
    std::uint32_t slowest_rank = RankUse::everyone;
};

/// Measures sets of files of one job, reusing its working memory.
class BehaviourMeter {
public:
    explicit BehaviourMeter(const Activity& activity) : activity_(activity), loads_(activity.ranks.size()) {}

    Behaviour measure(const FileList& files);

private:
    struct LayerTime {
        double seconds = 0;
        double metadata_seconds = 0;
    };
    struct Load {
        double bytes = 0;
        double requests = 0;
        double metadata_calls = 0;
        double files = 0;
        LayerTime top;
        LayerTime below_library;
        LayerTime lowest;
        TimeParts sampled;
        bool in_use = false;
    };

    Load& load_of(std::uint32_t rank);
    void add(const FileUse& file);
    double focus(double Load::* quantity);
    void measure_balance(Behaviour& behaviour);
    void measure_time(Behaviour& behaviour) const;

    const Activity& activity_;
    std::vector<Load> loads_;
    Load everyone_;
    std::vector<std::uint32_t> used_ranks_;
};

} // namespace iosage::detect
