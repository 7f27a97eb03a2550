#include "detect/record_work.h"

#include <algorithm>
#include <cmath>

#include "base/statistics.h"

namespace iosage::detect {
namespace {

/// Where a module keeps what most modules have. 0 marks a counter that it lacks.
struct CommonWords {
    std::size_t bytes_read;
    std::size_t bytes_written;
    std::size_t read_time;
    std::size_t write_time;
    std::size_t meta_time;
    std::size_t slowest_rank; ///< Its bytes follow it.
    std::size_t slowest_time;
    std::size_t byte_variance;
    std::size_t bins;
    std::size_t common_sizes;
};

CommonWords find_common_words(Module module) {
    const auto word = [&](std::string_view counter) { return info(module).word_of(counter).value_or(0); };
    const bool is_library = module == Module::h5d || module == Module::pnetcdf_var;
    return {word("BYTES_READ"),
            word("BYTES_WRITTEN"),
            word("F_READ_TIME"),
            std::max(word("F_WRITE_TIME"), word("F_WAIT_TIME")),
            word("F_META_TIME"),
            word("SLOWEST_RANK"),
            word("F_SLOWEST_RANK_TIME"),
            word("F_VARIANCE_RANK_BYTES"),
            is_library ? 0 : std::max(word("SIZE_READ_0_100"), word("SIZE_READ_AGG_0_100")),
            word("ACCESS1_ACCESS")};
}

const CommonWords& common_words(Module module) {
    static const auto table = [] {
        std::array<CommonWords, all_modules.size()> words{};
        for (const Module each : work_modules) {
            words[static_cast<std::size_t>(each)] = find_common_words(each);
        }
        return words;
    }();
    return table[static_cast<std::size_t>(module)];
}

double extent_of(Record record, std::size_t max_byte, const Traffic& traffic) {
    return traffic.bytes > 0 && record.integer(max_byte) >= 0 ? record.amount(max_byte) + 1 : 0;
}

/// Darshan counts the first request after an open as out of sequence, and every new pass starts with a
/// rewind. Neither is random access.
double expected_restarts(double opens, const Traffic& traffic, double extent) {
    return std::max(opens, traffic.bytes > extent ? std::ceil(share_of(traffic.bytes, extent)) : 1);
}

void read_posix(Record record, RecordWork& work) {
    work.read.requests = record.amount(posix::READS);
    work.written.requests = record.amount(posix::WRITES);
    work.read_extent = extent_of(record, posix::MAX_BYTE_READ, work.read);
    work.write_extent = extent_of(record, posix::MAX_BYTE_WRITTEN, work.written);
    const double descriptors = record.amount(posix::OPENS);
    work.opens = std::max(0.0, descriptors - record.amount(posix::FILENOS) - record.amount(posix::DUPS));
    work.metadata_calls = work.opens + record.amount(posix::STATS) + record.amount(posix::RENAME_SOURCES);
    work.syncs = record.amount(posix::FSYNCS) + record.amount(posix::FDSYNCS);
    work.misaligned_requests = std::min(record.amount(posix::FILE_NOT_ALIGNED), work.requests());
    work.switches = record.amount(posix::RW_SWITCHES);
    work.consecutive_writes = record.amount(posix::CONSEC_WRITES);
    const auto backward = [&](const Traffic& traffic, std::size_t sequential, double extent) {
        return std::max(0.0,
                        traffic.requests - record.amount(sequential) - expected_restarts(descriptors, traffic, extent));
    };
    if (record.integer(posix::SEQ_READS) < 0 || record.integer(posix::SEQ_WRITES) < 0) {
        work.bytes_of_unknown_order = work.bytes();
        return;
    }
    // The log does not say which requests jumped. Taking the smallest keeps header updates between large
    // writes from counting as random access.
    work.jumps = work.sizes.smallest(backward(work.read, posix::SEQ_READS, work.read_extent) +
                                     backward(work.written, posix::SEQ_WRITES, work.write_extent));
}

void read_stdio(Record record, double buffer_bytes, RecordWork& work) {
    // Behind a known buffer, the file system gets a request whenever that is full or emptied.
    const auto requests = [&](std::size_t calls, double bytes) {
        const double emptied =
            record.amount(stdio::FLUSHES) + record.amount(stdio::SEEKS) + record.amount(stdio::OPENS);
        return buffer_bytes > 0
                   ? std::min(record.amount(calls), std::floor(bytes / buffer_bytes) + std::max(emptied, 1.0))
                   : record.amount(calls);
    };
    work.read.requests = requests(stdio::READS, work.read.bytes);
    work.written.requests = requests(stdio::WRITES, work.written.bytes);
    work.read_extent = extent_of(record, stdio::MAX_BYTE_READ, work.read);
    work.write_extent = extent_of(record, stdio::MAX_BYTE_WRITTEN, work.written);
    work.sizes.add_equal(work.read);
    work.sizes.add_equal(work.written);
    const double streams = record.amount(stdio::OPENS);
    work.opens = std::max(0.0, streams - record.amount(stdio::FDOPENS));
    work.metadata_calls = work.opens;
    // Only seeks hint at the order. Measuring a file takes two, and of random ones half go backward.
    const double seeks = record.amount(stdio::SEEKS) - expected_restarts(2 * streams, work.read, work.read_extent);
    // A program that seeks before each number is far more likely to go forward than to shuffle them.
    constexpr double smallest_record_bytes = 64;
    if (work.bytes() >= smallest_record_bytes * work.requests()) {
        work.jumps = work.sizes.smallest(std::clamp(seeks, 0.0, work.requests()) / 2);
        work.jumps_from_seeks = work.jumps.requests;
    } else if (seeks > work.requests() / 2) {
        work.bytes_of_unknown_order = work.bytes();
    }
}

void read_mpiio(Record record, RecordWork& work) {
    const double collective_reads = record.amount(mpiio::COLL_READS) + record.amount(mpiio::SPLIT_READS);
    const double collective_writes = record.amount(mpiio::COLL_WRITES) + record.amount(mpiio::SPLIT_WRITES);
    work.read.requests = collective_reads + record.amount(mpiio::INDEP_READS) + record.amount(mpiio::NB_READS);
    work.written.requests = collective_writes + record.amount(mpiio::INDEP_WRITES) + record.amount(mpiio::NB_WRITES);
    work.collective_requests = collective_reads + collective_writes;
    work.collective_opens = record.amount(mpiio::COLL_OPENS);
    work.opens = work.collective_opens + record.amount(mpiio::INDEP_OPENS);
    work.metadata_calls = work.opens;
    work.syncs = record.amount(mpiio::SYNCS);
    work.bytes_of_unknown_order = work.bytes();
}

void read_object_store(Module module, Record record, RecordWork& work) {
    if (module == Module::dfs) {
        work.read.requests = record.amount(dfs::READS) + record.amount(dfs::READXS);
        work.written.requests = record.amount(dfs::WRITES) + record.amount(dfs::WRITEXS);
        work.opens = record.amount(dfs::OPENS);
        work.metadata_calls = work.opens + record.amount(dfs::STATS) + record.amount(dfs::REMOVES);
    } else {
        work.read.requests =
            record.amount(daos::OBJ_FETCHES) + record.amount(daos::ARRAY_READS) + record.amount(daos::KV_GETS);
        work.written.requests =
            record.amount(daos::OBJ_UPDATES) + record.amount(daos::ARRAY_WRITES) + record.amount(daos::KV_PUTS);
        work.opens = record.amount(daos::OBJ_OPENS) + record.amount(daos::ARRAY_OPENS) + record.amount(daos::KV_OPENS);
        work.metadata_calls = work.opens;
    }
    work.bytes_of_unknown_order = work.bytes();
}

void read_rank_summary(const Profile& profile, Record record, const CommonWords& words, RecordReading& reading) {
    const auto ranks = static_cast<double>(profile.job.processes);
    const double bytes = reading.work.bytes();
    const double mean = bytes / ranks;
    reading.slowest.seconds = reading.work.seconds / ranks;
    double variance = 0;
    if (words.slowest_rank != 0 && record.integer(words.slowest_rank) >= 0) {
        reading.slowest.rank = std::min(record.integer(words.slowest_rank), profile.job.processes - 1);
        reading.slowest.seconds = std::max(reading.slowest.seconds, record.seconds(words.slowest_time));
        // Where the variance is missing, the slowest rank's bytes still bound it from below.
        const double excess = std::min(record.amount(words.slowest_rank + 1), bytes) - mean;
        variance = share_of(excess * excess, ranks - 1);
        if (words.byte_variance != 0 && record.real(words.byte_variance) > variance) {
            variance = record.real(words.byte_variance);
        }
    }
    reading.work.squared_rank_bytes = std::min(ranks * (variance + mean * mean), bytes * bytes);
}

bool has_invalid_counter(Record record, const CommonWords& words, const RecordWork& work) {
    const auto is_invalid_time = [&](std::size_t word) { return record.real(word) != record.seconds(word); };
    return record.integer(words.bytes_read) < 0 || record.integer(words.bytes_written) < 0 ||
           is_invalid_time(words.read_time) || is_invalid_time(words.write_time) || is_invalid_time(words.meta_time) ||
           (work.bytes() > 0 && work.requests() == 0);
}

} // namespace

double RecordWork::effective_ranks() const {
    return share_of(bytes() * bytes(), squared_rank_bytes);
}

RecordWork& RecordWork::operator+=(const RecordWork& other) {
    read += other.read;
    written += other.written;
    sizes += other.sizes;
    opens += other.opens;
    metadata_calls += other.metadata_calls;
    syncs += other.syncs;
    misaligned_requests += other.misaligned_requests;
    collective_requests += other.collective_requests;
    collective_opens += other.collective_opens;
    jumps += other.jumps;
    jumps_from_seeks += other.jumps_from_seeks;
    switches += other.switches;
    consecutive_writes += other.consecutive_writes;
    bytes_of_unknown_order += other.bytes_of_unknown_order;
    read_extent = std::max(read_extent, other.read_extent);
    write_extent = std::max(write_extent, other.write_extent);
    seconds += other.seconds;
    metadata_seconds += other.metadata_seconds;
    read_seconds += other.read_seconds;
    squared_rank_bytes += other.squared_rank_bytes;
    return *this;
}

RecordReading read_work(const Profile& profile, Module module, Record record) {
    const CommonWords& words = common_words(module);
    const auto seconds_at = [&](std::size_t word) { return word == 0 ? 0 : record.seconds(word); };
    const auto found = profile.uncounted.find({module, record.id(), record.rank()});
    const UncountedCalls uncounted = found == profile.uncounted.end() ? UncountedCalls() : found->second;
    RecordReading reading;
    RecordWork& work = reading.work;
    work.metadata_seconds = seconds_at(words.meta_time);
    work.read_seconds = seconds_at(words.read_time);
    work.seconds = work.metadata_seconds + work.read_seconds + seconds_at(words.write_time);
    if (words.bytes_read != 0) {
        work.read.bytes = record.amount(words.bytes_read);
        work.written.bytes = record.amount(words.bytes_written);
    }
    if (words.bins != 0) {
        work.sizes = RequestSizes::from_histogram(
            record, words.bins, profile.common_sizes_are_valid ? words.common_sizes : 0, work.bytes());
    }
    if (module == Module::posix) {
        read_posix(record, work);
    } else if (module == Module::stdio) {
        read_stdio(record, static_cast<double>(uncounted.buffer_bytes), work);
    } else if (module == Module::mpiio) {
        read_mpiio(record, work);
        reading.layer = Layer::mpiio;
    } else if (module == Module::dfs || module == Module::daos) {
        read_object_store(module, record, work);
    } else {
        reading.layer = Layer::library;
    }
    work.metadata_calls += static_cast<double>(uncounted.metadata);
    work.syncs = std::max(work.syncs, static_cast<double>(uncounted.synced_writes));
    // A trace without durations leaves times and a stream's bytes unmeasured on purpose.
    reading.has_invalid_counter =
        reading.layer != Layer::library && profile.has_durations && has_invalid_counter(record, words, work);
    work.squared_rank_bytes = work.bytes() * work.bytes();
    if (record.is_shared()) {
        read_rank_summary(profile, record, words, reading);
    }
    return reading;
}

double possibly_collective_requests(Record mpiio_record) {
    return mpiio_record.amount(mpiio::COLL_OPENS) > 0
               ? mpiio_record.amount(mpiio::NB_READS) + mpiio_record.amount(mpiio::NB_WRITES)
               : 0;
}

bool passed_uncombined(const RecordWork& mpiio, const RecordWork& storage) {
    // Calls of no bytes reach nothing, and a shared record gives the ranks only roughly.
    constexpr double nearly_all = 0.75;
    return storage.requests() >= nearly_all * mpiio.requests() &&
           storage.effective_ranks() >= nearly_all * mpiio.effective_ranks();
}

} // namespace iosage::detect
