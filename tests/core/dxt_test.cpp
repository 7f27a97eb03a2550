#include <fmt/format.h>

#include <map>

#include "common/checks.h"
#include "common/trace_builder.h"
#include "core/summarise/profile_builder.h"
#include "formats/darshan/dxt.h"
#include "formats/source.h"

namespace iosage::testing::dxt_test {
namespace {

struct FileCounts {
    /// Reads, writes, their bytes, and the twenty size bins.
    std::array<std::int64_t, 24> volume{};
    /// Sequential and consecutive reads and writes.
    std::array<std::int64_t, 4> order{};
    /// The opens beyond each rank's first, and the closes that go with them.
    std::int64_t reopenings = 0;
};

std::map<std::string, FileCounts> counts_by_file(const Profile& profile) {
    std::map<std::string, FileCounts> files;
    for (const Record record : profile.table(Module::posix)) {
        if (record.integer(posix::READS) + record.integer(posix::WRITES) == 0) {
            continue;
        }
        const std::string_view name = profile.names.find(record.id()).value_or("");
        FileCounts& counts = files[name.empty() ? fmt::format("(file id {})", record.id()) : std::string(name)];
        const std::array<std::size_t, 4> totals{posix::READS, posix::WRITES, posix::BYTES_READ, posix::BYTES_WRITTEN};
        for (std::size_t at = 0; at < counts.volume.size(); ++at) {
            counts.volume[at] +=
                record.integer(at < totals.size() ? totals[at] : posix::SIZE_READ_0_100 + at - totals.size());
        }
        for (std::size_t at = 0; at < counts.order.size(); ++at) {
            counts.order[at] += record.integer(posix::CONSEC_READS + at);
        }
        counts.reopenings +=
            std::max<std::int64_t>(0, record.integer(posix::OPENS) - (record.is_shared() ? profile.job.processes : 1));
    }
    return files;
}

/// Why DXT cannot give a file's counters, or "exact".
std::string compare(const FileCounts& logged, const FileCounts& summarised) {
    if (logged.volume != summarised.volume) {
        return "unexplained volume";
    }
    if (logged.order == summarised.order) {
        return "exact";
    }
    const bool is_within_reopenings = std::equal(logged.order.begin(), logged.order.end(), summarised.order.begin(),
                                                 [&](auto a, auto b) { return std::abs(a - b) <= logged.reopenings; });
    return is_within_reopenings ? "reopened" : "unexplained order";
}

TEST(DxtSummary, HasTheLogsOwnCountersForEachFile) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    std::map<std::string, std::size_t> causes;
    std::size_t logs = 0;
    for (const std::string& path : files_below(outside_data(""), ".darshan")) {
        if (contains(path, "/v2/")) {
            continue;
        }
        const formats::Source source = formats::Source::open(path);
        const Profile profile = source.read_profile({Module::posix});
        if (!profile.present.has(Module::dxt_posix) || profile.partial.has(Module::dxt_posix)) {
            continue;
        }
        ++logs;
        std::map<std::string, FileCounts> summarised =
            counts_by_file(summarise(*darshan::open_dxt_trace(*source.darshan_log(), profile), 1));
        for (const auto& [name, logged] : counts_by_file(profile)) {
            const std::string cause = compare(logged, summarised[name]);
            ++causes[cause];
            EXPECT_THAT(cause, Not(StartsWith("unexplained"))) << path << ": " << name;
            summarised.erase(name);
        }
        EXPECT_EQ(summarised.size(), 0U) << path;
    }

    EXPECT_GE(logs, 15U);
    EXPECT_GT(causes["exact"], 500U);
}

// Darshan forgets the last byte at each open and close, and DXT records neither.
TEST(DxtSummary, ReopeningIsWhatChangesTheSequentialCounts) {
    const auto consecutive_writes = [](bool shows_opens) {
        TraceBuilder trace;
        for (const std::int64_t offset : {0, 100}) {
            trace.add(0, {shows_opens ? "open" : "ftell", "/f"}).add(0, {"pwrite", "/f", 0, 0, 100, offset});
        }
        return summarise(trace, 1).table(Module::posix)[0].integer(posix::CONSEC_WRITES);
    };
    EXPECT_EQ(consecutive_writes(true), 0);
    EXPECT_EQ(consecutive_writes(false), 1);
}

} // namespace
} // namespace iosage::testing::dxt_test
