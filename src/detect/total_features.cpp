#include "detect/total_features.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/text.h"
#include "core/totals.h"

namespace iosage::detect {
namespace {

constexpr std::array counted_modules{Module::posix, Module::mpiio, Module::stdio};

/// The paper drops timestamps, identifiers, and the counters that were constant in its logs.
bool is_used(Module module, std::string_view counter) {
    if (counter.ends_with("_TIMESTAMP") || counter.starts_with("F_VARIANCE") || counter == "MODE") {
        return false;
    }
    if (module == Module::posix) {
        return !is_among(counter, "MMAPS FDSYNCS RENAMED_FROM MEM_ALIGNMENT FILE_ALIGNMENT");
    }
    return !counter.starts_with("SIZE_") && !counter.starts_with("SPLIT_") && !counter.starts_with("FASTEST_") &&
           !counter.starts_with("SLOWEST_") && !counter.ends_with("_TIME_SIZE") && counter != "NB_READS";
}

std::vector<std::string> plain_names() {
    std::vector<std::string> names{"nprocs", "runtime_seconds"};
    for (const Module module : counted_modules) {
        for (const std::string_view counter : info(module).counters) {
            if (is_used(module, counter)) {
                names.push_back(fmt::format("{}{}", info(module).prefix, counter));
            }
        }
    }
    names.insert(names.end(), {"has_mpiio", "has_stdio", "has_apmpi", "is_shared_file", "num_files"});
    return names;
}

/// Stores keep totals by these places, so a new one goes at the end.
const std::unordered_map<std::string, std::size_t>& total_places() {
    static const auto places = [] {
        std::vector<std::string> names = plain_names();
        names.insert(names.end(), {"POSIX_F_OPEN_START_TIMESTAMP", "POSIX_F_CLOSE_END_TIMESTAMP", "MPIIO_NB_READS"});
        std::unordered_map<std::string, std::size_t> by_name;
        for (std::size_t place = 0; place < names.size(); ++place) {
            by_name[names[place]] = place;
        }
        return by_name;
    }();
    return places;
}

double per_count(double value, double count) {
    return value / std::max(count, 1.0);
}

double per_time(double value, double time) {
    return value / std::max(time, 1e-9);
}

std::vector<std::pair<std::string_view, double>> derived_features(const TotalLookup& total) {
    const auto posix = [&](std::string_view counter) { return total(fmt::format("POSIX_{}", counter)); };
    const auto mpiio = [&](std::string_view kind) {
        return total(fmt::format("MPIIO_{}_READS", kind)) + total(fmt::format("MPIIO_{}_WRITES", kind));
    };
    const auto bins = [&](std::size_t first, std::size_t count) {
        double sum = 0;
        for (std::size_t word = first; word < first + count; ++word) {
            sum += posix(info(Module::posix).counter_at(word));
        }
        return sum;
    };
    const double reads = posix("READS");
    const double writes = posix("WRITES");
    const double ops = reads + writes;
    const double read = posix("BYTES_READ");
    const double written = posix("BYTES_WRITTEN");
    const double bytes = read + written;
    const double read_time = posix("F_READ_TIME");
    const double write_time = posix("F_WRITE_TIME");
    const double time = read_time + write_time + posix("F_META_TIME");
    const double mpiio_calls = mpiio("COLL") + mpiio("INDEP") + mpiio("NB");
    return {
        {"read_ratio", per_count(read, bytes)},
        {"read_bw_mb_s", per_time(read, read_time) / 1e6},
        {"write_bw_mb_s", per_time(written, write_time) / 1e6},
        {"total_bw_mb_s", per_time(bytes, read_time + write_time) / 1e6},
        {"avg_read_size", per_count(read, reads)},
        {"avg_write_size", per_count(written, writes)},
        {"small_read_ratio", per_count(bins(posix::SIZE_READ_0_100, 2), reads)},
        {"small_write_ratio", per_count(bins(posix::SIZE_WRITE_0_100, 2), writes)},
        {"small_io_ratio", per_count(bins(posix::SIZE_READ_0_100, 2) + bins(posix::SIZE_WRITE_0_100, 2), ops)},
        {"medium_read_ratio", per_count(bins(posix::SIZE_READ_1K_10K, 3), reads)},
        {"medium_write_ratio", per_count(bins(posix::SIZE_WRITE_1K_10K, 3), writes)},
        {"large_read_ratio", per_count(bins(posix::SIZE_READ_1M_4M, 5), reads)},
        {"large_write_ratio", per_count(bins(posix::SIZE_WRITE_1M_4M, 5), writes)},
        {"seq_read_ratio", per_count(posix("SEQ_READS"), reads)},
        {"seq_write_ratio", per_count(posix("SEQ_WRITES"), writes)},
        {"consec_read_ratio", per_count(posix("CONSEC_READS"), reads)},
        {"consec_write_ratio", per_count(posix("CONSEC_WRITES"), writes)},
        {"rw_ratio", per_count(reads, writes)},
        {"rw_switch_ratio", per_count(posix("RW_SWITCHES"), ops)},
        {"mem_misalign_ratio", per_count(posix("MEM_NOT_ALIGNED"), ops)},
        {"file_misalign_ratio", per_count(posix("FILE_NOT_ALIGNED"), ops)},
        {"metadata_time_ratio", per_time(posix("F_META_TIME"), time)},
        {"read_time_fraction", per_time(read_time, time)},
        {"write_time_fraction", per_time(write_time, time)},
        {"opens_per_op", per_count(posix("OPENS"), ops)},
        {"stats_per_op", per_count(posix("STATS"), ops)},
        {"seeks_per_op", per_count(posix("SEEKS"), ops)},
        {"fsync_ratio", per_count(posix("FSYNCS"), writes)},
        {"opens_per_mb", per_time(posix("OPENS"), bytes / 1e6)},
        {"byte_imbalance", per_time(posix("SLOWEST_RANK_BYTES") - posix("FASTEST_RANK_BYTES"), bytes)},
        {"time_imbalance", per_time(posix("F_SLOWEST_RANK_TIME") - posix("F_FASTEST_RANK_TIME"), time)},
        {"collective_ratio", per_count(mpiio("COLL"), mpiio_calls)},
        {"nonblocking_ratio", per_count(mpiio("NB"), mpiio_calls)},
        {"io_duration", std::max(0.0, posix("F_CLOSE_END_TIMESTAMP") - posix("F_OPEN_START_TIMESTAMP"))},
        {"io_active_fraction", per_time(time, total("runtime_seconds"))},
        {"access_size_concentration", per_count(posix("ACCESS1_COUNT"), ops)},
        {"dominant_access_size", posix("ACCESS1_ACCESS")},
    };
}

bool uses_one_file(const Profile& profile) {
    const RecordTable& records = profile.table(Module::posix);
    // Totals name a slowest rank exactly when there was one file.
    if (profile.resolution == Resolution::totals) {
        return !records.empty() && records[0].integer(posix::SLOWEST_RANK) >= 0;
    }
    bool one = !records.empty();
    for (const Record record : records) {
        one = one && record.id() == records[0].id();
    }
    return one;
}

} // namespace

const std::vector<std::string>& total_feature_names() {
    static const std::vector<std::string> names = [] {
        std::vector<std::string> all = plain_names();
        for (const auto& [name, value] : derived_features([](const std::string& /*any*/) { return 0.0; })) {
            all.emplace_back(name);
        }
        return all;
    }();
    return names;
}

std::size_t first_derived_feature() {
    static const std::size_t index = plain_names().size();
    return index;
}

std::vector<double> total_features(const TotalLookup& total) {
    std::vector<double> values;
    values.reserve(total_feature_names().size());
    for (std::size_t index = 0; index < first_derived_feature(); ++index) {
        values.push_back(total(total_feature_names()[index]));
    }
    for (const auto& [name, value] : derived_features(total)) {
        values.push_back(value);
    }
    return values;
}

JobTotals job_totals(const Profile& profile) {
    struct Use {
        std::size_t word;
        std::size_t place;
        bool is_real;
    };
    static const auto uses = [] {
        std::map<Module, std::vector<Use>> by_module;
        for (const Module module : counted_modules) {
            for (std::size_t word = first_counter_word; word < info(module).counters_end(); ++word) {
                const std::string_view counter = info(module).counter_at(word);
                if (const auto found = total_places().find(fmt::format("{}{}", info(module).prefix, counter));
                    found != total_places().end()) {
                    by_module[module].push_back({word, found->second, type_of(counter) == CounterType::real});
                }
            }
        }
        return by_module;
    }();
    JobTotals totals{std::vector<double>(total_places().size()), {}};
    const auto set = [&](const std::string& name, auto value) {
        totals.values[total_places().at(name)] = static_cast<double>(value);
    };
    set("nprocs", profile.job.processes);
    set("runtime_seconds", profile.job.runtime_seconds.value_or(0));
    set("has_mpiio", profile.present.has(Module::mpiio));
    set("has_stdio", profile.present.has(Module::stdio));
    set("has_apmpi", std::ranges::count(profile.skipped_modules, "APMPI"));
    set("is_shared_file", uses_one_file(profile));
    set("num_files", profile.names.size());
    for (const Module module : counted_modules) {
        const RecordTable& table = profile.table(module);
        if (table.empty()) {
            continue;
        }
        std::vector<Word> words = total_record(table, CommonValues::exact);
        for (std::size_t word = 0; word < words.size() && profile.resolution == Resolution::totals; ++word) {
            words[word] = table[0].word(word);
        }
        const Record total(words.data());
        for (const Use& use : uses.at(module)) {
            totals.values[use.place] = use.is_real ? total.seconds(use.word) : total.amount(use.word);
        }
        if (module == Module::posix) {
            totals.posix = std::move(words);
        }
    }
    return totals;
}

std::vector<double> features_of_totals(std::span<const double> values) {
    return total_features([&](const std::string& name) {
        const auto found = total_places().find(name);
        return found == total_places().end() || found->second >= values.size() ? 0 : values[found->second];
    });
}

std::vector<double> total_features(const Profile& profile) {
    return features_of_totals(job_totals(profile).values);
}

} // namespace iosage::detect
