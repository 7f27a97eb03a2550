#include "formats/darshan/possible_records.h"

#include <algorithm>

#include "base/text.h"

namespace iosage::darshan {
namespace {

constexpr double most_bytes = 0x1p59;
// Of one process, with all its threads.
constexpr double most_bytes_per_second = 1e12;
constexpr double most_calls_per_second = 1e10;
constexpr double most_threads = 10'000;

struct Counters {
    std::vector<std::size_t> bytes, transfers, calls, timers;
};

const Counters& counters_of(Module module) {
    static const auto table = [] {
        std::array<Counters, all_modules.size()> all;
        for (const Module each : all_modules) {
            const auto words = [&](std::string_view names) {
                std::vector<std::size_t> found;
                for (const std::string_view name : split_words(names)) {
                    if (const auto word = info(each).word_of(name)) {
                        found.push_back(*word);
                    }
                }
                return found;
            };
            all[static_cast<std::size_t>(each)] = {
                words("BYTES_READ BYTES_WRITTEN"),
                words("READS WRITES READXS WRITEXS INDEP_READS INDEP_WRITES COLL_READS COLL_WRITES SPLIT_READS "
                      "SPLIT_WRITES NB_READS NB_WRITES"),
                words("OPENS INDEP_OPENS COLL_OPENS STATS SEEKS FSYNCS FDSYNCS SYNCS FLUSHES RENAME_SOURCES"),
                words("F_READ_TIME F_WRITE_TIME F_META_TIME F_SLOWEST_RANK_TIME")};
        }
        return all;
    }();
    return table[static_cast<std::size_t>(module)];
}

} // namespace

double longest_seconds(const Job& job) {
    constexpr double year = 366 * 86'400.0;
    return job.runtime_seconds ? *job.runtime_seconds + 1 : year;
}

PossibleRecords::PossibleRecords(Module module, const Job& job, std::int64_t ranks)
    : module_(module), seconds_(longest_seconds(job)), ranks_(static_cast<double>(ranks)) {}

bool PossibleRecords::has(Record record) const {
    const Counters& counters = counters_of(module_);
    const auto sum = [&](const std::vector<std::size_t>& words) {
        double total = 0;
        for (const std::size_t word : words) {
            total += record.amount(word);
        }
        return total;
    };
    const double seconds = seconds_ * (record.is_shared() ? ranks_ : 1);
    const double bytes = sum(counters.bytes);
    const double transfers = sum(counters.transfers);
    return bytes <= std::min(most_bytes, seconds * most_bytes_per_second) &&
           (transfers == 0 || bytes <= transfers * most_bytes_per_call) &&
           transfers + sum(counters.calls) <= seconds * most_calls_per_second &&
           std::ranges::none_of(counters.timers,
                                [&](std::size_t word) { return record.real(word) > seconds * most_threads; });
}

} // namespace iosage::darshan
