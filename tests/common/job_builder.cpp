#include "common/job_builder.h"

#include <fmt/format.h>

#include <functional>

namespace iosage::testing {
namespace {

constexpr std::int64_t header_bytes = 96;

std::string replaced(std::string text, std::string_view mark, std::int64_t number) {
    const std::size_t at = text.find(mark);
    return at == std::string::npos ? text : text.replace(at, mark.size(), std::to_string(number));
}

std::size_t bin_of(std::uint64_t size) {
    std::size_t bin = 0;
    for (const std::uint64_t edge :
         {std::uint64_t{100}, KiB, 10 * KiB, 100 * KiB, MiB, 4 * MiB, 10 * MiB, 100 * MiB, GiB}) {
        bin += size > edge ? 1 : 0;
    }
    return bin;
}

std::int64_t sequential_requests(const Access& access) {
    const std::int64_t requests = access.count * access.passes;
    if (access.order == Order::forward) {
        return std::max<std::int64_t>(0, requests - std::max(access.opens, access.passes));
    }
    return access.order == Order::random ? requests / 2 : 0;
}

} // namespace

JobBuilder::JobBuilder(std::int64_t processes, std::int64_t runtime_seconds, const std::string& command) {
    profile_.source = "constructed";
    profile_.job.processes = processes;
    profile_.job.runtime_seconds = runtime_seconds;
    profile_.job.command = command;
    profile_.job.mounts = MountTable("lustre\t/scratch\ngpfs\t/gpfs\next4\t/");
}

RecordId JobBuilder::name(std::string file, std::int64_t rank) {
    file = replaced(std::move(file), "{}", rank);
    const RecordId id =
        numbers_ ? numbers_->try_emplace(file, numbers_->size() + 1).first->second : std::hash<std::string>()(file);
    profile_.names.add(id, file);
    names_[id] = file;
    return id;
}

void JobBuilder::add(Module module, RecordId id, std::int64_t rank, const Access& access, std::int64_t ranks) {
    const ModuleInfo& layout = info(module);
    const std::span<Word> words = profile_.table(module).append(id, rank);
    profile_.present.add(module);
    const auto set = [&](std::string_view counter, std::int64_t value, std::size_t offset = 0) {
        if (const auto word = layout.word_of(counter)) {
            words[*word + offset] += integer_word(value);
        }
    };
    const auto set_real = [&](std::string_view counter, double value) {
        words[layout.word_of(counter).value_or(0)] = real_word(value);
    };
    const auto size = static_cast<std::int64_t>(access.size);
    const std::int64_t requests = access.count * access.passes * ranks;
    const std::int64_t rewrites = access.header_rewrites * ranks;
    const std::string_view calls = access.reads ? "READS" : "WRITES";
    const std::string_view verb = access.reads ? "READ" : "WRITE";
    const std::string_view moved = access.reads ? "READ" : "WRITTEN";
    const std::string bins = fmt::format("SIZE_{}_{}0_100", verb, module == Module::mpiio ? "AGG_" : "");

    set(module == Module::mpiio ? "COLL_OPENS" : "OPENS", access.opens * ranks);
    set(module == Module::mpiio ? fmt::format("{}_{}", access.api == Api::collective ? "COLL" : "INDEP", calls)
                                : std::string(calls),
        requests + rewrites);
    set(fmt::format("BYTES_{}", moved), requests * size + rewrites * header_bytes);
    set(fmt::format("MAX_BYTE_{}", moved), std::max<std::int64_t>(0, access.count * size * ranks - 1));
    set(fmt::format("SEQ_{}", calls), sequential_requests(access) * ranks);
    set("SEEKS", access.order == Order::forward ? 0 : requests);
    set("STATS", access.stats * ranks);
    set("FSYNCS", access.syncs * ranks);
    set(bins, requests, bin_of(access.size));
    set(bins, rewrites);
    set("ACCESS1_ACCESS", requests > 0 ? size : 0);
    set("ACCESS1_COUNT", requests);
    set_real(fmt::format("F_{}_TIME", verb), access.seconds * static_cast<double>(ranks));
    set_real("F_META_TIME", access.metadata_seconds * static_cast<double>(ranks));
    if (rank == shared_rank) {
        const double own = static_cast<double>(requests * size) / static_cast<double>(ranks);
        const double busy = static_cast<double>(ranks) / static_cast<double>(profile_.job.processes);
        set("SLOWEST_RANK_BYTES", static_cast<std::int64_t>(own));
        set_real("F_SLOWEST_RANK_TIME", access.seconds + access.metadata_seconds);
        set_real("F_VARIANCE_RANK_BYTES", own * own * busy * (1 - busy));
    }
}

JobBuilder& JobBuilder::on_rank(std::int64_t rank, const Access& access) {
    add(access.api == Api::stdio ? Module::stdio : Module::posix, name(access.file, rank), rank, access, 1);
    return *this;
}

JobBuilder& JobBuilder::on_each_rank(const Access& access) {
    for (std::int64_t rank = 0; rank < profile_.job.processes; ++rank) {
        on_rank(rank, access);
    }
    return *this;
}

JobBuilder& JobBuilder::many_files(std::int64_t count, const Access& access) {
    for (std::int64_t number = 0; number < count; ++number) {
        Access one = access;
        one.file = replaced(access.file, "{n}", number);
        on_each_rank(one);
    }
    return *this;
}

JobBuilder& JobBuilder::shared(const Access& access, std::int64_t aggregators) {
    const RecordId id = name(access.file, 0);
    const std::int64_t ranks = profile_.job.processes;
    if (access.api == Api::independent || access.api == Api::collective) {
        add(Module::mpiio, id, shared_rank, access, ranks);
    }
    if (access.api != Api::collective) {
        add(access.api == Api::stdio ? Module::stdio : Module::posix, id, shared_rank, access, ranks);
        return *this;
    }
    Access below = access;
    below.size = MiB;
    below.count =
        access.count * static_cast<std::int64_t>(access.size) * ranks / aggregators / static_cast<std::int64_t>(MiB);
    below.seconds = access.seconds * 0.9;
    add(Module::posix, id, shared_rank, below, aggregators);
    return *this;
}

JobBuilder& JobBuilder::stripe(const std::string& file, const std::vector<std::int64_t>& targets) {
    StripeComponent component;
    component.stripe_size = MiB;
    component.targets = targets;
    profile_.layouts.push_back({name(file, 0), 0, {component}});
    profile_.present.add(Module::lustre);
    return *this;
}

std::span<Word> JobBuilder::blank_record(Module module, const std::string& file, std::int64_t rank) {
    profile_.present.add(module);
    return profile_.table(module).append(name(file, rank), rank);
}

JobBuilder& JobBuilder::set(Module module, std::string_view counter, Word value) {
    const auto word = info(module).word_of(counter);
    if (!word) {
        throw std::invalid_argument(std::string(counter));
    }
    RecordTable& table = profile_.table(module);
    table.edit(table.size() - 1)[*word] = value;
    return *this;
}

JobBuilder& JobBuilder::number_files() {
    numbers_.emplace();
    return *this;
}

LogBuilder JobBuilder::log() const {
    LogBuilder log;
    log.processes = profile_.job.processes;
    log.end_time = log.start_time + static_cast<std::int64_t>(profile_.job.runtime_seconds.value_or(0));
    log.command_and_mounts = profile_.job.command + "\nlustre\t/scratch\ngpfs\t/gpfs\next4\t/";
    log.names = names_;
    for (const auto& [module, slot, version] :
         {std::tuple(Module::posix, 1U, 4U), std::tuple(Module::mpiio, 2U, 3U), std::tuple(Module::h5f, 3U, 3U),
          std::tuple(Module::h5d, 4U, 2U), std::tuple(Module::stdio, 9U, 2U)}) {
        Bytes records;
        for (const Record record : profile_.table(module)) {
            for (std::size_t word = 0; word < info(module).record_words(); ++word) {
                records.integer(record.integer(word));
            }
        }
        if (!records.str().empty()) {
            log.slots[slot] = {version, records.str()};
        }
    }
    Bytes layouts;
    for (const StripeLayout& layout : profile_.layouts) {
        const std::vector<std::int64_t>& targets = layout.components[0].targets;
        layouts.integer(static_cast<std::int64_t>(layout.id)).integer(0).integer(64).integer(1).integer(0).integer(MiB);
        layouts.integer(static_cast<std::int64_t>(targets.size()));
        for (const std::int64_t target : targets) {
            layouts.integer(target);
        }
    }
    if (!profile_.layouts.empty()) {
        log.slots[8] = {1, layouts.str()};
    }
    return log;
}

} // namespace iosage::testing
