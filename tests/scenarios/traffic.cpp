#include "scenarios/traffic.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

namespace iosage::scenarios {
namespace {

/// Counters by name. Those that the module lacks are skipped, so that one description serves every layer.
struct Counters {
    std::span<Word> words;
    Module module;

    void add(std::string_view name, std::int64_t value, std::size_t offset = 0) const {
        if (const auto word = info(module).word_of(name)) {
            words[*word + offset] += integer_word(value);
        }
    }
    void set_real(std::string_view name, double value) const {
        if (const auto word = info(module).word_of(name)) {
            words[*word] = real_word(value);
        }
    }
};

struct Direction {
    std::vector<Calls> Traffic::* calls;
    std::string_view verb;
    std::string_view participle;
};

std::size_t bin_of(std::int64_t size) {
    constexpr std::array<std::int64_t, size_bin_count - 1> edges{100,     kib,      10 * kib,  100 * kib, mib,
                                                                 4 * mib, 10 * mib, 100 * mib, gib};
    return static_cast<std::size_t>(std::ranges::lower_bound(edges, size) - edges.begin());
}

std::int64_t count_of(const std::vector<Calls>& calls) {
    std::int64_t count = 0;
    for (const Calls& some : calls) {
        count += some.count;
    }
    return count;
}

std::int64_t bytes_of(const std::vector<Calls>& calls) {
    std::int64_t bytes = 0;
    for (const Calls& some : calls) {
        bytes += some.count * some.size;
    }
    return bytes;
}

std::int64_t bytes_of(const Traffic& group) {
    return bytes_of(group.reads) + bytes_of(group.writes);
}

double time_of(const Traffic& group) {
    return group.seconds + group.metadata_seconds;
}

void add_requests(const Counters& counters, const Traffic& group, const Direction& direction) {
    const std::vector<Calls>& calls = group.*direction.calls;
    const std::int64_t count = count_of(calls) * group.ranks;
    // A first access at offset 0 counts as neither sequential nor consecutive.
    const std::int64_t forward = std::max<std::int64_t>(0, count - (group.jumps + 1) * group.ranks);
    counters.add(fmt::format("{}S", direction.verb), count);
    counters.add(fmt::format("{}_{}S", group.collective ? "COLL" : "INDEP", direction.verb), count);
    counters.add(fmt::format("SEQ_{}S", direction.verb), forward);
    counters.add(fmt::format("CONSEC_{}S", direction.verb), group.gap == 0 ? forward : 0);
    counters.add("STRIDE1_COUNT", group.gap == 0 ? 0 : forward);
    counters.add(fmt::format("BYTES_{}", direction.participle), bytes_of(calls) * group.ranks);
    for (const auto& [times, size] : calls) {
        counters.add(fmt::format("SIZE_{}_0_100", direction.verb), times * group.ranks, bin_of(size));
        counters.add(fmt::format("SIZE_{}_AGG_0_100", direction.verb), times * group.ranks, bin_of(size));
        const std::int64_t unaligned = size % mib == 0 ? 0 : times - 1;
        counters.add("FILE_NOT_ALIGNED", unaligned * group.ranks);
    }
}

void add_direction(const Counters& counters, const std::vector<Traffic>& groups, const Direction& direction,
                   Period period) {
    std::int64_t bytes = 0;
    std::int64_t extent = 0;
    double seconds = 0;
    for (const Traffic& group : groups) {
        const std::int64_t moved = bytes_of(group.*direction.calls) * group.ranks;
        if (moved > 0) {
            add_requests(counters, group, direction);
            bytes += moved;
            extent = std::max(extent, group.extent);
            seconds += group.seconds * static_cast<double>(moved) / static_cast<double>(bytes_of(group));
        }
    }
    if (bytes > 0) {
        counters.add(fmt::format("MAX_BYTE_{}", direction.participle), (extent > 0 ? extent : bytes) - 1);
        counters.set_real(fmt::format("F_{}_TIME", direction.verb), seconds);
        counters.set_real(fmt::format("F_{}_START_TIMESTAMP", direction.verb), period.from);
        counters.set_real(fmt::format("F_{}_END_TIMESTAMP", direction.verb), period.until);
    }
}

void add_common_sizes(const Counters& counters, const std::vector<Traffic>& groups) {
    std::map<std::int64_t, std::int64_t> counts;
    for (const Traffic& group : groups) {
        for (const auto* calls : {&group.reads, &group.writes}) {
            for (const auto& [count, size] : *calls) {
                counts[size] += count * group.ranks;
            }
        }
    }
    counts.erase(0);
    for (std::size_t place = 1; place <= common_value_count && !counts.empty(); ++place) {
        const auto most = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
        counters.add(fmt::format("ACCESS{}_ACCESS", place), most->first);
        counters.add(fmt::format("ACCESS{}_COUNT", place), most->second);
        counts.erase(most);
    }
}

template <typename Measure> double variance(const std::vector<Traffic>& groups, Measure measure) {
    double ranks = 0;
    double sum = 0;
    for (const Traffic& group : groups) {
        ranks += static_cast<double>(group.ranks);
        sum += static_cast<double>(group.ranks) * measure(group);
    }
    double squares = 0;
    for (const Traffic& group : groups) {
        const double deviation = measure(group) - sum / ranks;
        squares += static_cast<double>(group.ranks) * deviation * deviation;
    }
    return squares / ranks;
}

void add_rank_statistics(const Counters& counters, const std::vector<Traffic>& groups) {
    const auto [fastest, slowest] = std::ranges::minmax_element(groups, {}, time_of);
    for (const auto& [name, group] : {std::pair("FASTEST", fastest), std::pair("SLOWEST", slowest)}) {
        for (auto earlier = groups.begin(); earlier != group; ++earlier) {
            counters.add(fmt::format("{}_RANK", name), earlier->ranks);
        }
        counters.add(fmt::format("{}_RANK_BYTES", name), bytes_of(*group));
        counters.set_real(fmt::format("F_{}_RANK_TIME", name), time_of(*group));
    }
    counters.set_real("F_VARIANCE_RANK_TIME", variance(groups, time_of));
    counters.set_real("F_VARIANCE_RANK_BYTES",
                      variance(groups, [](const Traffic& group) { return static_cast<double>(bytes_of(group)); }));
}

} // namespace

void fill_record(std::span<Word> words, Module module, const std::vector<Traffic>& groups, Period period) {
    const Counters counters{words, module};
    double metadata_seconds = 0;
    std::int64_t gap = 0;
    for (const Traffic& group : groups) {
        counters.add(module == Module::mpiio ? "COLL_OPENS" : "OPENS", group.opens * group.ranks);
        counters.add("FILENOS", group.from_stream ? group.opens * group.ranks : 0);
        counters.add("STATS", group.stats * group.ranks);
        counters.add("SEEKS", group.seeks * group.ranks);
        counters.add(module == Module::mpiio ? "SYNCS" : "FSYNCS", group.syncs * group.ranks);
        counters.add("FLUSHES", group.flushes * group.ranks);
        metadata_seconds += group.metadata_seconds * static_cast<double>(group.ranks);
        gap = std::max(gap, group.gap);
    }
    add_direction(counters, groups, {&Traffic::reads, "READ", "READ"}, period);
    add_direction(counters, groups, {&Traffic::writes, "WRITE", "WRITTEN"}, period);
    if (groups.front().syncs > 0 && bytes_of(groups.front()) == 0) {
        // A stream synced through its descriptor: Darshan counts a sync as write time.
        counters.set_real("F_WRITE_TIME", groups.front().seconds);
    }
    add_common_sizes(counters, groups);
    counters.add("STRIDE1_STRIDE", gap);
    counters.add("MEM_ALIGNMENT", 8);
    counters.add("FILE_ALIGNMENT", mib);
    counters.add("USE_MPIIO", 1);
    counters.add("USE_MPIIO_COLLECTIVE", groups.front().collective ? 1 : 0);
    counters.set_real("F_META_TIME", metadata_seconds);
    counters.set_real("F_OPEN_START_TIMESTAMP", period.from);
    counters.set_real("F_OPEN_END_TIMESTAMP", period.from);
    counters.set_real("F_CLOSE_START_TIMESTAMP", period.until);
    counters.set_real("F_CLOSE_END_TIMESTAMP", period.until);
    if (Record(words.data()).is_shared()) {
        add_rank_statistics(counters, groups);
    }
}

} // namespace iosage::scenarios
