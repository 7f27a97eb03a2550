#include "common/fleet_log_builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/hash.h"
#include "base/units.h"
#include "common/dice.h"
#include "common/log_builder.h"

namespace iosage::testing {
namespace {

constexpr std::int64_t alignment = MiB;
constexpr std::int64_t ranks_per_aggregator = 16;
/// Files of one job differ a little in speed, on top of the noise that they share.
constexpr double file_sigma = 0.02;
constexpr double fastest_rank_factor = 0.9;
constexpr RecordId stdout_id = 15920181672442173319U;

bool is_shared(const FileSet& set) {
    return set.sharing == Sharing::interleaved || set.sharing == Sharing::collective;
}

std::int64_t file_count(const PlantedJob& job, const FileSet& set) {
    return set.files * (set.sharing == Sharing::per_rank ? job.processes : 1);
}

std::int64_t target_of(const FileSet& set, std::int64_t file, std::int64_t stripe) {
    return (set.first_target + file * set.stripes + stripe) % planted::storage_targets;
}

bool is_slow(const PlantedJob& job, const FileSet& set, std::int64_t file) {
    return job.group == planted::slow_target_group && set.stripes > 0 &&
           target_of(set, file, 0) == planted::slow_target && std::ranges::count(planted::slow_days, job.day) > 0;
}

/// One rank's time on one file.
struct Seconds {
    double read = 0;
    double write = 0;
    double metadata = 0;

    [[nodiscard]] double total() const { return read + write + metadata; }
    [[nodiscard]] Seconds times(double factor) const { return {read * factor, write * factor, metadata * factor}; }
};

/// Each request has a latency, and the bandwidth grows ever more slowly with the ranks that use it.
Seconds model_seconds(const PlantedJob& job, const FileSet& set) {
    const double ranks = set.sharing == Sharing::rank_zero ? 1 : static_cast<double>(job.processes);
    const double rank_bandwidth = 9e8 * std::pow(ranks, 0.45) / ranks;
    const double latency = set.is_random ? 6e-4 : (is_shared(set) ? 1e-3 : 1e-4);
    const double penalty = std::pow(planted::cause_slowdown, set.misaligned_share);
    const auto transfer = [&](const Flow& flow, double speed) {
        return penalty * (static_cast<double>(flow.requests()) * latency +
                          static_cast<double>(flow.bytes()) / (rank_bandwidth * speed));
    };
    const Seconds seconds{transfer(set.reads, 1.3), transfer(set.writes, 1) + 0.01 * static_cast<double>(set.syncs),
                          2e-3 * std::pow(ranks, 0.3) + 4e-4 * static_cast<double>(set.stats)};
    return seconds.times(job.noise);
}

/// Calls `visit(set, file, start, seconds)` for each file, with computing in between. Returns the job's run time.
template <typename Visit> double play(const PlantedJob& job, const Visit& visit) {
    Dice dice(job.timing_seed, 0);
    const double pause = job.compute_seconds / static_cast<double>(job.file_sets.size() + 1);
    double now = 0;
    for (const FileSet& set : job.file_sets) {
        const Seconds usual = model_seconds(job, set);
        const std::int64_t at_once = file_count(job, set) / set.files;
        for (std::int64_t round = 0; round < set.files; ++round) {
            now += pause / static_cast<double>(set.files);
            double longest = 0;
            for (std::int64_t file = round * at_once; file < (round + 1) * at_once; ++file) {
                Seconds seconds = usual.times(dice.log_normal(file_sigma));
                seconds.write *= is_slow(job, set, file) ? planted::target_slowdown : 1;
                seconds.write *=
                    set.sharing == Sharing::per_rank && file % job.processes == 1 ? job.straggler_factor : 1;
                visit(set, file, now, seconds);
                longest = std::max(longest, seconds.total());
            }
            now += longest;
        }
    }
    return now + pause;
}

/// A record in the making. Counters that its module lacks are skipped, so one routine serves several layers.
class Counters {
public:
    explicit Counters(Module module) : layout_(&info(module)), words_(layout_->record_words()) {}

    void add(std::string_view counter, std::int64_t value, std::size_t offset = 0) {
        if (const auto word = layout_->word_of(counter)) {
            words_[*word + offset] += integer_word(value);
        }
    }
    void set_real(std::string_view counter, double value) {
        if (const auto word = layout_->word_of(counter)) {
            words_[*word] = real_word(value);
        }
    }
    void append_to(Bytes& region, RecordId id, std::int64_t rank) {
        words_[id_word] = id;
        words_[rank_word] = integer_word(rank);
        for (const Word word : words_) {
            region.integer(static_cast<std::int64_t>(word));
        }
    }

private:
    const ModuleInfo* layout_;
    std::vector<Word> words_;
};

/// A set's files as one layer sees them.
struct Layer {
    Module module;
    FileSet set;
    /// The ranks that a record covers, and those of them that move data.
    std::int64_t openers;
    std::int64_t movers;
};

std::size_t bin_of(std::int64_t size) {
    constexpr std::array<std::uint64_t, 9> edges{100, KiB, 10 * KiB, 100 * KiB, MiB, 4 * MiB, 10 * MiB, 100 * MiB, GiB};
    return static_cast<std::size_t>(std::ranges::lower_bound(edges, static_cast<std::uint64_t>(size)) - edges.begin());
}

/// Requests start at multiples of their size, unless a share is planted.
std::int64_t misaligned_requests(const Layer& layer, const Flow& flow) {
    const std::int64_t requests = flow.requests() * layer.movers;
    const std::int64_t period = alignment / std::gcd(flow.size, alignment);
    const std::int64_t aligned = (requests + period - 1) / period;
    return requests - aligned + std::llround(layer.set.misaligned_share * static_cast<double>(aligned));
}

void count_flow(Counters& counters, const Layer& layer, const Flow& flow, std::string_view verb) {
    if (flow.requests() == 0) {
        return;
    }
    const bool is_mpi = layer.module == Module::mpiio;
    const std::string_view moved = verb == "READ" ? "READ" : "WRITTEN";
    const std::int64_t requests = flow.requests() * layer.movers;
    const std::string bins = fmt::format("SIZE_{}_{}0_100", verb, is_mpi ? "AGG_" : "");
    counters.add(fmt::format("{}{}S", is_mpi ? "COLL_" : "", verb), requests);
    counters.add(fmt::format("BYTES_{}", moved), flow.bytes() * layer.movers);
    counters.add(fmt::format("MAX_BYTE_{}", moved), flow.bytes() * layer.movers - 1);
    counters.add(fmt::format("MAX_{}_TIME_SIZE", verb), flow.count > 0 ? flow.size : flow.tail);
    counters.add(bins, flow.count * layer.movers, bin_of(flow.size));
    counters.add(bins, requests - flow.count * layer.movers, bin_of(flow.tail));
    counters.add("FILE_NOT_ALIGNED", misaligned_requests(layer, flow));
    // Darshan counts the request at offset 0 as neither sequential nor consecutive.
    counters.add(fmt::format("SEQ_{}S", verb), layer.set.is_random ? requests / 2 : requests - 1);
    if (layer.set.is_random || layer.movers > 1) {
        counters.add("SEEKS", requests);
    } else {
        counters.add(fmt::format("CONSEC_{}S", verb), requests - 1);
    }
}

/// Darshan lists the four most frequent values, by falling count and then by falling value.
void list_common(Counters& counters, std::string_view kind, const std::map<std::int64_t, std::int64_t>& counts) {
    std::vector<std::pair<std::int64_t, std::int64_t>> ranked;
    for (const auto& [value, count] : counts) {
        if (value > 0 && count > 0) {
            ranked.emplace_back(count, value);
        }
    }
    std::ranges::sort(ranked, std::greater());
    for (std::size_t place = 0; place < std::min<std::size_t>(4, ranked.size()); ++place) {
        counters.add(fmt::format("{}1_COUNT", kind), ranked[place].first, place);
        counters.add(fmt::format("{0}1_{0}", kind), ranked[place].second, place);
    }
}

/// The integer counters, which all files of a set and all reruns have in common.
Counters count(const Layer& layer) {
    constexpr std::int64_t mpi_read_only = 2;
    constexpr std::int64_t mpi_create_write_only = 5;
    const FileSet& set = layer.set;
    const bool writes = set.writes.requests() > 0;
    Counters counters(layer.module);
    if (layer.module == Module::mpiio) {
        counters.add("COLL_OPENS", layer.openers);
        counters.add("VIEWS", layer.openers);
        counters.add("MODE", writes ? mpi_create_write_only : mpi_read_only);
    } else {
        counters.add("OPENS", layer.openers);
        counters.add("MODE", writes ? 0644 : 0);
    }
    counters.add("STATS", set.stats * layer.openers);
    counters.add("FSYNCS", set.syncs * layer.movers);
    counters.add("MEM_ALIGNMENT", 8);
    counters.add("FILE_ALIGNMENT", alignment);
    counters.add("RW_SWITCHES", writes && set.reads.requests() > 0 ? layer.movers : 0);
    count_flow(counters, layer, set.reads, "READ");
    count_flow(counters, layer, set.writes, "WRITE");

    std::map<std::int64_t, std::int64_t> sizes;
    std::map<std::int64_t, std::int64_t> gaps;
    for (const Flow& flow : {set.reads, set.writes}) {
        sizes[flow.size] += flow.count * layer.movers;
        sizes[flow.tail] += layer.movers;
        gaps[flow.size * (layer.movers - 1)] += (flow.count - 1) * layer.movers;
    }
    list_common(counters, "ACCESS", sizes);
    list_common(counters, "STRIDE", gaps);

    if (is_shared(set)) {
        const std::int64_t own = set.reads.bytes() + set.writes.bytes();
        const double busy = static_cast<double>(layer.movers) / static_cast<double>(layer.openers);
        counters.add("FASTEST_RANK", layer.openers - 1);
        counters.add("FASTEST_RANK_BYTES", layer.movers == layer.openers ? own : 0);
        counters.add("SLOWEST_RANK_BYTES", own);
        counters.set_real("F_VARIANCE_RANK_BYTES", std::pow(static_cast<double>(own), 2) * busy * (1 - busy));
    }
    return counters;
}

/// `seconds` are the slowest rank's. The other ranks' lie evenly between those and the fastest's.
void set_times(Counters& counters, const Layer& layer, double start, const Seconds& seconds) {
    const double fastest = layer.movers > 1 ? fastest_rank_factor : 1;
    const double mean = (1 + fastest) / 2;
    const auto movers = static_cast<double>(layer.movers);
    const auto openers = static_cast<double>(layer.openers);
    double now = start;
    const auto phase = [&](std::string_view first, std::string_view last, double length) {
        counters.set_real(first, now);
        counters.set_real(last, now += length);
    };
    const auto longest = [](double time, const Flow& flow) {
        return std::min(time, 3 * time / static_cast<double>(flow.requests()));
    };
    phase("F_OPEN_START_TIMESTAMP", "F_OPEN_END_TIMESTAMP", seconds.metadata * 0.8);
    if (seconds.read > 0) {
        phase("F_READ_START_TIMESTAMP", "F_READ_END_TIMESTAMP", seconds.read);
        counters.set_real("F_READ_TIME", seconds.read * mean * movers);
        counters.set_real("F_MAX_READ_TIME", longest(seconds.read, layer.set.reads));
    }
    if (seconds.write > 0) {
        phase("F_WRITE_START_TIMESTAMP", "F_WRITE_END_TIMESTAMP", seconds.write);
        counters.set_real("F_WRITE_TIME", seconds.write * mean * movers);
        counters.set_real("F_MAX_WRITE_TIME", longest(seconds.write, layer.set.writes));
    }
    phase("F_CLOSE_START_TIMESTAMP", "F_CLOSE_END_TIMESTAMP", seconds.metadata * 0.2);
    counters.set_real("F_META_TIME", seconds.metadata * mean * openers);
    if (is_shared(layer.set)) {
        const double busy = movers / openers;
        counters.set_real("F_SLOWEST_RANK_TIME", seconds.total());
        counters.set_real("F_FASTEST_RANK_TIME", fastest * (busy < 1 ? seconds.metadata : seconds.total()));
        counters.set_real("F_VARIANCE_RANK_TIME",
                          busy * std::pow((1 - fastest) * seconds.total(), 2) / 12 +
                              busy * (1 - busy) * std::pow(mean * (seconds.read + seconds.write), 2));
    }
}

std::vector<Layer> layers_of(const PlantedJob& job, const FileSet& set) {
    const std::int64_t ranks = is_shared(set) ? job.processes : 1;
    if (set.sharing != Sharing::collective) {
        return {{Module::posix, set, ranks, ranks}};
    }
    FileSet gathered = set;
    gathered.reads.size *= ranks_per_aggregator;
    gathered.writes.size *= ranks_per_aggregator;
    return {{Module::mpiio, set, ranks, ranks}, {Module::posix, gathered, ranks, ranks / ranks_per_aggregator}};
}

class Recording {
public:
    explicit Recording(const PlantedJob& job) : job_(job) {}

    void add_file(const FileSet& set, std::int64_t file, double start, Seconds seconds) {
        if (file == 0) {
            layers_.clear();
            for (const Layer& layer : layers_of(job_, set)) {
                layers_.emplace_back(layer, count(layer));
            }
        }
        const std::string name = fmt::format("{}{:04}", set.stem, file);
        const RecordId id = hash_text(name);
        const std::int64_t owner = set.sharing == Sharing::per_rank ? file % job_.processes : 0;
        const std::int64_t rank = is_shared(set) ? shared_rank : owner;
        log_.names[id] = name;
        for (auto& [layer, counters] : layers_) {
            set_times(counters, layer, start, seconds);
            counters.append_to(regions_[layer.module], id, rank);
            // The layer below does not see the exchange between ranks.
            seconds = seconds.times(0.9);
        }
        if (set.stripes > 0) {
            Bytes& layout = regions_[Module::lustre];
            layout.integer(static_cast<std::int64_t>(id)).integer(rank).integer(planted::storage_targets);
            layout.integer(1).integer(0).integer(alignment).integer(set.stripes);
            for (std::int64_t stripe = 0; stripe < set.stripes; ++stripe) {
                layout.integer(target_of(set, file, stripe));
            }
        }
    }

    std::string finish(double runtime) && {
        add_standard_output(runtime);
        log_.uid = job_.uid;
        log_.job_id = job_.job_id;
        log_.processes = job_.processes;
        log_.start_time = job_.start_time;
        log_.end_time = job_.start_time + static_cast<std::int64_t>(runtime);
        log_.end_nanoseconds = static_cast<std::int64_t>(1e9 * (runtime - std::floor(runtime)));
        log_.command_and_mounts = job_.command + "\nlustre\t/scratch\next4\t/";
        for (const auto& [module, slot, version] :
             {std::tuple(Module::posix, 1U, 4U), std::tuple(Module::mpiio, 2U, 3U), std::tuple(Module::lustre, 8U, 1U),
              std::tuple(Module::stdio, 9U, 2U)}) {
            if (regions_.contains(module)) {
                log_.slots[slot] = {version, regions_[module].str()};
            }
        }
        return log_.build();
    }

private:
    void add_standard_output(double runtime) {
        const std::int64_t lines = job_.group == planted::no_group ? 1 : 10 + job_.original_id % 90;
        const Layer layer{Module::stdio, {.writes = {60, lines}}, 1, 1};
        Counters counters = count(layer);
        set_times(counters, layer, runtime / 2, {.write = 2e-6 * static_cast<double>(lines) * job_.noise});
        counters.append_to(regions_[Module::stdio], stdout_id, 0);
        log_.names[stdout_id] = "<STDOUT>";
    }

    const PlantedJob& job_;
    LogBuilder log_;
    std::map<Module, Bytes> regions_;
    std::vector<std::pair<Layer, Counters>> layers_;
};

} // namespace

std::int64_t PlantedJob::bytes() const {
    std::int64_t sum = 0;
    for (const FileSet& set : file_sets) {
        sum +=
            (set.reads.bytes() + set.writes.bytes()) * set.files * (set.sharing == Sharing::rank_zero ? 1 : processes);
    }
    return sum;
}

std::int64_t count_slow_files(const PlantedJob& job) {
    std::int64_t slow = 0;
    for (const FileSet& set : job.file_sets) {
        for (std::int64_t file = 0; file < file_count(job, set); ++file) {
            slow += is_slow(job, set, file) ? 1 : 0;
        }
    }
    return slow;
}

double runtime_of(const PlantedJob& job) {
    return play(job, [](const auto&...) {});
}

std::string log_of(const PlantedJob& job) {
    Recording recording(job);
    const double runtime = play(job, [&](const auto&... file) { recording.add_file(file...); });
    return std::move(recording).finish(runtime);
}

} // namespace iosage::testing
