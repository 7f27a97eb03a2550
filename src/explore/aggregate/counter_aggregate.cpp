#include "explore/aggregate/counter_aggregate.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/statistics.h"
#include "core/command_name.h"
#include "core/summarise/scan.h"
#include "detect/file_amounts.h"
#include "explore/ordering.h"

namespace iosage::explore {
namespace {

using detect::request_cost_bytes;

/// A cell in the making, whose metrics need not be whole yet.
struct Portion {
    CallKind kind;
    double calls = 0;
    double seconds = 0;
    double bytes = 0;
};

std::int64_t whole(double value) {
    return std::llround(std::clamp(value, 0.0, 4e18));
}

std::string path_of(const Profile& profile, RecordId id) {
    const std::string_view name = console_name(id).value_or(profile.names.find(id).value_or(""));
    if (profile.resolution == Resolution::totals) {
        return "(all files)";
    }
    return name.empty() ? fmt::format("(file id {})", id) : std::string(name);
}

class CounterReader {
public:
    explicit CounterReader(const Profile& profile) : profile_(profile) {}

    void read(Module module, EventLayer layer) {
        const std::string prefix = layer == EventLayer::mpiio ? "MPI_File_" : (layer == EventLayer::stdio ? "f" : "");
        const std::uint32_t reading = catalogue_.add_call(prefix + "read", layer);
        const std::uint32_t writing = catalogue_.add_call(prefix + "write", layer);
        const std::uint32_t syncing =
            catalogue_.add_call(layer == EventLayer::mpiio ? "MPI_File_sync" : "fsync", layer);
        const std::uint32_t others = catalogue_.add_call("metadata calls", layer);
        for (const Record record : profile_.table(module)) {
            const detect::RecordReading sums = detect::read_work(profile_, module, record);
            portions_.clear();
            add_direction(module, record, sums.work, false, reading);
            add_direction(module, record, sums.work, true, writing);
            // Darshan books the time of syncs as writing.
            portions_.push_back({{syncing, 0, false, false}, sums.work.syncs, 0, 0});
            portions_.push_back({{others, 0, false, false}, sums.work.metadata_calls, sums.work.metadata_seconds, 0});
            place(module, record, sums);
        }
    }

    Aggregate finish() {
        Aggregate aggregate;
        aggregate.names = catalogue_.entries();
        aggregate.cells = table_.take();
        return aggregate;
    }

private:
    void add_direction(Module module, Record record, const detect::RecordWork& work, bool writes, std::uint32_t call) {
        const detect::Traffic& traffic = writes ? work.written : work.read;
        const std::string verb = writes ? "WRITE" : "READ";
        const ModuleInfo& layout = info(module);
        const auto bins = layout.word_of(fmt::format("SIZE_{}_{}0_100", verb, module == Module::mpiio ? "AGG_" : ""));
        std::array<double, size_bin_count> calls{};
        std::array<double, size_bin_count> weights{};
        double all_weights = 0;
        for (std::size_t bin = 0; bin < size_bin_count; ++bin) {
            const bool holds_the_mean = bin == size_bin_of(whole(share_of(traffic.bytes, traffic.requests)));
            calls[bin] = bins ? record.amount(*bins + bin) : (holds_the_mean ? traffic.requests : 0);
            weights[bin] = calls[bin] * static_cast<double>(size_bin_edges[std::min(bin, size_bin_edges.size() - 1)]);
            all_weights += weights[bin];
        }
        const double seconds = record.seconds(layout.word_of(fmt::format("F_{}_TIME", verb)).value_or(0));
        const double random_share = std::min(1.0, share_of(work.jumps.requests, work.requests()));
        for (std::size_t bin = 0; bin < size_bin_count; ++bin) {
            const double bytes = traffic.bytes * share_of(weights[bin], all_weights);
            const double time = seconds * share_of(bytes + calls[bin] * request_cost_bytes,
                                                   traffic.bytes + traffic.requests * request_cost_bytes);
            const double random = share_of(std::round(calls[bin] * random_share), calls[bin]);
            for (const bool is_random : {true, false}) {
                const double share = is_random ? random : 1 - random;
                portions_.push_back({{call, bin, is_random, false}, calls[bin] * share, time * share, bytes * share});
            }
        }
    }

    std::uint32_t thread_of(std::int64_t rank) {
        const auto [entry, is_new] = threads_.try_emplace(rank);
        if (is_new) {
            const std::uint32_t process = catalogue_.add_process("", rank);
            catalogue_.set_application(process, profile_.job.program());
            if (rank != shared_rank) {
                catalogue_.set_rank(process, rank);
            }
            entry->second = catalogue_.add_thread(process, 0);
        }
        return entry->second;
    }

    /// A shared record becomes an even part for all ranks, and what its slowest rank took beyond that.
    void place(Module module, Record record, const detect::RecordReading& sums) {
        const auto ranks = static_cast<double>(profile_.job.processes);
        const std::int64_t rank = ranks == 1 ? 0 : record.rank();
        const auto excess = [&](double slowest, double sum) {
            const double others = share_of(sum - slowest, ranks - 1);
            return rank == shared_rank && sums.slowest.rank ? std::clamp(share_of(slowest - others, sum), 0.0, 1.0) : 0;
        };
        const double more_time = excess(sums.slowest.seconds, sums.work.seconds);
        const double more_bytes =
            excess(record.amount(info(module).word_of("SLOWEST_RANK_BYTES").value_or(0)), sums.work.bytes());
        const std::uint32_t file = catalogue_.add_file(path_of(profile_, record.id()));
        double bytes_so_far = 0;
        for (const Portion& portion : portions_) {
            // Rounded cumulatively, so that the bytes still add up.
            const std::int64_t bytes = whole(bytes_so_far + portion.bytes) - whole(bytes_so_far);
            bytes_so_far += portion.bytes;
            const Cell own{0,
                           file,
                           0,
                           portion.kind,
                           whole(portion.calls * more_bytes),
                           whole(portion.seconds * more_time * 1e9),
                           whole(static_cast<double>(bytes) * more_bytes)};
            add(own, sums.slowest.rank.value_or(0));
            add({0, file, 0, portion.kind, whole(portion.calls) - own.calls, whole(portion.seconds * 1e9) - own.time,
                 bytes - own.bytes},
                rank);
        }
    }

    void add(Cell cell, std::int64_t rank) {
        if (cell.calls > 0 || cell.time > 0 || cell.bytes > 0) {
            cell.thread = thread_of(rank);
            table_.add(cell);
        }
    }

    const Profile& profile_;
    Catalogue catalogue_;
    CellTable table_;
    std::map<std::int64_t, std::uint32_t> threads_;
    std::vector<Portion> portions_;
};

} // namespace

Aggregate aggregate_counters(const Profile& profile) {
    static_assert(all_ranks == shared_rank);
    CounterReader reader(profile);
    reader.read(Module::posix, EventLayer::posix);
    reader.read(Module::dfs, EventLayer::posix);
    reader.read(Module::stdio, EventLayer::stdio);
    reader.read(Module::mpiio, EventLayer::mpiio);
    Aggregate aggregate = reader.finish();
    aggregate.source = profile.source;
    aggregate.format = "Darshan counters";
    aggregate.program = name_job(profile.job.command);
    aggregate.runtime_seconds = profile.job.runtime_seconds;
    aggregate.processes = profile.job.processes;
    aggregate.warnings = profile.warnings;
    aggregate.warnings.emplace_back("the log has counters but no events, so there is no view by time, and the time of "
                                    "each request size is an estimate; "
                                    "DXT_ENABLE_IO_TRACE=1 makes Darshan record events");
    if (profile.partial.has_any({Module::posix, Module::stdio, Module::mpiio})) {
        aggregate.warnings.emplace_back("Darshan ran out of room for records, so later files are missing");
    }
    aggregate.cells = join_in_order({aggregate.cells}, put_names_in_order(aggregate), 1);
    aggregate.timeline = heatmap_timeline(profile);
    add_targets(aggregate, profile);
    return aggregate;
}

Timeline heatmap_timeline(const Profile& profile) {
    // The ids of heatmap:POSIX, heatmap:STDIO and heatmap:DFS, which hold in anonymised logs too.
    constexpr std::array<RecordId, 3> storage_ids{16592106915301738621U, 3989511027826779520U, 1597927878319380788U};
    std::multimap<std::int64_t, const Heatmap*> by_rank;
    Timeline timeline;
    for (const Heatmap& heatmap : profile.heatmaps) {
        if (std::count(storage_ids.begin(), storage_ids.end(), heatmap.id) > 0 && heatmap.bin_seconds > 0 &&
            std::isfinite(heatmap.bin_seconds)) {
            by_rank.emplace(heatmap.rank, &heatmap);
            timeline.bin_seconds = std::max(timeline.bin_seconds, heatmap.bin_seconds);
        }
    }
    std::vector<std::vector<ProcessBin>> by_bin;
    std::optional<std::int64_t> last_rank;
    for (const auto& [rank, heatmap] : by_rank) {
        if (std::exchange(last_rank, rank) != rank) {
            timeline.processes.push_back(fmt::format("rank {}", rank));
        }
        const auto process = static_cast<std::uint32_t>(timeline.processes.size() - 1);
        for (std::size_t at = 0; at < std::min(heatmap->bytes_read.size(), heatmap->bytes_written.size()); ++at) {
            const auto bin = static_cast<std::uint32_t>((static_cast<double>(at) + 0.5) *
                                                        (heatmap->bin_seconds / timeline.bin_seconds));
            by_bin.resize(std::max<std::size_t>(by_bin.size(), bin + 1));
            if (heatmap->bytes_read[at] <= 0 && heatmap->bytes_written[at] <= 0) {
                continue;
            }
            std::vector<ProcessBin>& column = by_bin[bin];
            if (column.empty() || column.back().process != process) {
                column.push_back({process, bin});
            }
            column.back().bytes_read += std::max(0.0, static_cast<double>(heatmap->bytes_read[at]));
            column.back().bytes_written += std::max(0.0, static_cast<double>(heatmap->bytes_written[at]));
        }
    }
    timeline.bins = by_bin.size();
    for (const std::vector<ProcessBin>& column : by_bin) {
        timeline.process_bins.insert(timeline.process_bins.end(), column.begin(), column.end());
    }
    return timeline;
}

void add_targets(Aggregate& aggregate, const Profile& profile) {
    if (profile.layouts.empty()) {
        return;
    }
    const std::vector<std::string>& files = aggregate.names.files;
    const detect::Activity activity = detect::join_files(profile);
    for (const detect::FileUse& use : activity.files) {
        const std::string path = path_of(profile, use.id);
        const auto file = std::lower_bound(files.begin(), files.end(), path);
        if (use.layout != nullptr && file != files.end() && *file == path) {
            for (const std::int64_t target : detect::targets_in_use(*use.layout, use.size)) {
                aggregate.targets.emplace_back(static_cast<std::uint32_t>(file - files.begin()), target);
            }
        }
    }
    std::sort(aggregate.targets.begin(), aggregate.targets.end());
}

} // namespace iosage::explore
