#include "detect/behaviour.h"

#include <algorithm>
#include <cmath>

#include "base/statistics.h"

namespace iosage::detect {

BehaviourMeter::Load& BehaviourMeter::load_of(std::uint32_t rank) {
    Load& load = rank == RankUse::everyone ? everyone_ : loads_[rank];
    if (!load.in_use && rank != RankUse::everyone) {
        load.in_use = true;
        used_ranks_.push_back(rank);
    }
    return load;
}

void BehaviourMeter::add(const FileUse& file) {
    for (const SampledUse& use : activity_.sampled_uses_of(file)) {
        load_of(use.rank).sampled += use.time;
    }
    for (const RankUse& use : activity_.uses_of(file)) {
        Load& load = load_of(use.rank);
        if (use.layer == file.balance_layer) {
            load.bytes += use.bytes;
        }
        if (use.layer == file.request_layer) {
            load.requests += use.requests;
            load.metadata_calls += use.metadata_calls;
            load.files += share_of(use.bytes, file.amounts[Amount::bytes]);
        }
        const auto add_time = [&](Layer layer, LayerTime& time) {
            if (use.layer == layer) {
                time.seconds += use.seconds;
                time.metadata_seconds += use.metadata_seconds;
            }
        };
        add_time(file.time_layer, load.top);
        add_time(file.layer_below_library(), load.below_library);
        add_time(file.request_layer, load.lowest);
    }
}

/// Leaves the reference ranks at the front of `used_ranks_`, busiest first.
double BehaviourMeter::focus(double Load::* quantity) {
    const auto leaders =
        used_ranks_.begin() + static_cast<std::ptrdiff_t>(std::min(reference_ranks, used_ranks_.size()));
    std::partial_sort(used_ranks_.begin(), leaders, used_ranks_.end(), [&](std::uint32_t a, std::uint32_t b) {
        const double first = loads_[a].*quantity;
        const double second = loads_[b].*quantity;
        return first > second || (first == second && activity_.ranks[a] < activity_.ranks[b]);
    });
    double total = everyone_.*quantity;
    double focused = total * std::min(1.0, static_cast<double>(reference_ranks) / activity_.processes);
    for (auto rank = used_ranks_.begin(); rank != used_ranks_.end(); ++rank) {
        total += loads_[*rank].*quantity;
        focused += rank < leaders ? loads_[*rank].*quantity : 0;
    }
    return total > 0 ? focused / total : 1;
}

void BehaviourMeter::measure_balance(Behaviour& behaviour) {
    const double ranks = activity_.processes;
    const double even = everyone_.bytes / ranks;
    double total = everyone_.bytes;
    double squares = (ranks - static_cast<double>(used_ranks_.size())) * even * even;
    for (const std::uint32_t rank : used_ranks_) {
        const Load& load = loads_[rank];
        total += load.bytes;
        squares += (load.bytes + even) * (load.bytes + even);
        behaviour.active_ranks += load.bytes > 0 || load.metadata_calls > 0 ? 1 : 0;
    }
    if (everyone_.bytes > 0.001 * total || (total == 0 && everyone_.metadata_calls > 0)) {
        behaviour.active_ranks = ranks;
    }
    if (activity_.ranks_are_comparable) {
        const double unevenness = share_of(ranks * share_of(squares, total * total) - 1, ranks - 1);
        behaviour.concentration = std::sqrt(std::clamp(unevenness, 0.0, 1.0));
    }
    focus(&Load::bytes);
    behaviour.busiest_rank_share = share_of(even, total);
    double covered = 0;
    for (std::size_t place = 0; place < std::min(reference_ranks, used_ranks_.size()) && covered < 0.8; ++place) {
        const double share = share_of(loads_[used_ranks_[place]].bytes + even, total);
        if (place == 0) {
            behaviour.busiest_rank_share = share;
            behaviour.busiest_rank = activity_.ranks[used_ranks_[0]];
        }
        if (share < 1.5 / ranks || share < behaviour.busiest_rank_share / 4) {
            break;
        }
        covered += share;
        behaviour.leading_ranks.push_back(activity_.ranks[used_ranks_[place]]);
    }
    if (covered < 0.5) {
        behaviour.leading_ranks.clear();
    }
}

void BehaviourMeter::measure_time(Behaviour& behaviour) const {
    LayerTime top;
    LayerTime middle;
    LayerTime lowest;
    TimeParts sampled;
    for (const std::uint32_t rank : used_ranks_) {
        const Load& load = loads_[rank];
        if (load.top.seconds + load.sampled.sum() > top.seconds + sampled.sum()) {
            top = load.top;
            sampled = load.sampled;
            behaviour.slowest_rank = rank;
        }
        middle = load.below_library.seconds > middle.seconds ? load.below_library : middle;
        lowest = load.lowest.seconds > lowest.seconds ? load.lowest : lowest;
    }
    behaviour.slowest_seconds = top.seconds + everyone_.top.seconds;

    const double below_library = std::min(behaviour.slowest_seconds, middle.seconds + everyone_.below_library.seconds);
    const double in_storage = std::min(below_library, lowest.seconds + everyone_.lowest.seconds);
    const double storage_metadata = in_storage * share_of(lowest.metadata_seconds + everyone_.lowest.metadata_seconds,
                                                          lowest.seconds + everyone_.lowest.seconds);
    const double mpiio_metadata =
        std::clamp(middle.metadata_seconds + everyone_.below_library.metadata_seconds - storage_metadata, 0.0,
                   below_library - in_storage);
    behaviour.time = {behaviour.slowest_seconds - below_library, below_library - in_storage - mpiio_metadata,
                      storage_metadata + mpiio_metadata, std::max(0.0, in_storage - storage_metadata)};
    behaviour.call_seconds = behaviour.slowest_seconds;
    behaviour.slowest_seconds += sampled.sum();
    behaviour.time += sampled;
}

Behaviour BehaviourMeter::measure(const FileList& files) {
    Behaviour behaviour;
    behaviour.processes = activity_.processes;
    for (const std::uint32_t file : files) {
        behaviour.amounts += activity_.files[file].amounts;
        add(activity_.files[file]);
    }
    if (activity_.processes > reference_ranks) {
        behaviour.request_focus = focus(&Load::requests);
        behaviour.metadata_focus = focus(&Load::metadata_calls);
        behaviour.file_focus = focus(&Load::files);
    }
    measure_balance(behaviour);
    measure_time(behaviour);
    for (const std::uint32_t rank : used_ranks_) {
        loads_[rank] = {};
    }
    everyone_ = {};
    used_ranks_.clear();
    return behaviour;
}

} // namespace iosage::detect
