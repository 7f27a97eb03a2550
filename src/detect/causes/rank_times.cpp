#include "detect/causes/rank_times.h"

#include <algorithm>

#include "base/id_index.h"

namespace iosage::detect {

std::vector<RankTime> time_by_rank(const Activity& activity, const FileList& files) {
    std::vector<RankTime> ranks;
    IdIndex places;
    RankTime even;
    for (const std::uint32_t index : files) {
        const FileUse& file = activity.files[index];
        for (const RankUse& use : activity.uses_of(file)) {
            if (use.layer != file.request_layer) {
                continue;
            }
            const bool is_even = use.rank == RankUse::everyone;
            const std::uint32_t place = is_even ? 0 : places.insert(use.rank);
            if (!is_even && place == ranks.size()) {
                ranks.push_back({activity.ranks[use.rank]});
            }
            RankTime& time = is_even ? even : ranks[place];
            time.bytes += use.bytes / (is_even ? activity.processes : 1);
            time.requests += use.requests / (is_even ? activity.processes : 1);
            time.data_seconds += use.seconds - use.metadata_seconds;
            time.metadata_seconds += use.metadata_seconds;
        }
    }
    for (RankTime& time : ranks) {
        time.bytes += even.bytes;
        time.requests += even.requests;
        time.data_seconds += even.data_seconds;
        time.metadata_seconds += even.metadata_seconds;
    }
    even.count = activity.processes - static_cast<double>(ranks.size());
    if (even.count > 0 && even.data_seconds + even.metadata_seconds > 0) {
        ranks.push_back(even);
    }
    std::ranges::sort(ranks, {}, &RankTime::rank);
    return ranks;
}

} // namespace iosage::detect
