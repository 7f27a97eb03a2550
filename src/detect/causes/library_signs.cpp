#include "detect/causes/library_signs.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/units.h"

namespace iosage::detect {
namespace {

/// Bytes a second, for one process: arrays through a library in large calls, and stored bytes through a compressor.
constexpr double binary_rate = 500e6;
constexpr double compressing_rate = 40e6;
/// A library that moves data faster than this is not held up by the number of its calls.
constexpr double slowest_fair_rate = 60e6;
constexpr double least_small_files = 30;
constexpr double least_opens_per_file = 20;
/// What a low level of gzip takes, of the time of its level 9, and of that of xz or bzip2.
constexpr double left_of_slowest_gzip = 0.3;
constexpr double left_of_slow_compressor = 0.12;

/// Each rank may have to read a file once.
double own_passes(const Signs& signs) {
    return std::max(1.0, signs.passes() / (signs.is_written ? 1 : signs.ranks));
}

double seconds_for_one_pass(const Signs& signs) {
    const double once = signs.size / signs.ranks;
    return once / binary_rate + std::min(signs.time.compression / own_passes(signs), once / compressing_rate);
}

bool is_reopened(const Signs& signs) {
    return signs.opens >= least_opens_per_file * signs.files * signs.ranks;
}

std::optional<Explanation> cause_in_files(const Signs& signs) {
    const LibraryTime& time = signs.time;
    if (signs.files > 1 && time.combining >= time.all() / 4) {
        // Each file must still be opened, though with fewer of its variables.
        return Explanation{LibraryCause::combining, (time.all() - time.combining) * 2 / 3};
    }
    if (signs.has_file_per_chunk && own_passes(signs) >= 2 * least_repeats) {
        return Explanation{LibraryCause::chunks_again, time.all() / own_passes(signs)};
    }
    if (signs.files >= least_small_files && signs.size / signs.files < MiB && signs.is_mostly(time.calls)) {
        return Explanation{LibraryCause::many_files, seconds_for_one_pass(signs)};
    }
    return std::nullopt;
}

std::optional<Explanation> cause_in_repeats(const Signs& signs) {
    const double passes = own_passes(signs);
    const DataSet* set = signs.set ? &*signs.set : nullptr;
    if (passes < least_repeats) {
        return std::nullopt;
    }
    const bool fits_cache = set != nullptr && set->touched_bytes <= set->cache_bytes;
    if (fits_cache && signs.is_written && !is_reopened(signs)) {
        return Explanation{LibraryCause::flushes, seconds_for_one_pass(signs)};
    }
    const double left = signs.time.all() / passes;
    if (set != nullptr && set->amplification() >= least_repeats && (!fits_cache || !is_reopened(signs))) {
        return Explanation{LibraryCause::chunks_again, left};
    }
    // HDF5 reads its headers anew for each small call, and other libraries have none.
    const bool is_read_through =
        set == nullptr && !signs.is_written && !is_reopened(signs) && passes >= 4 * least_repeats;
    if (signs.is_mostly(signs.time.calls) && !is_read_through) {
        return std::nullopt;
    }
    if (set != nullptr && signs.opens < passes * signs.files / 2) {
        return Explanation{LibraryCause::chunks_again, left};
    }
    return Explanation{signs.is_written ? LibraryCause::rewriting : LibraryCause::rereading, left};
}

std::optional<Explanation> cause_in_opens(const Signs& signs) {
    const LibraryTime& time = signs.time;
    if (is_reopened(signs) && signs.is_mapped && signs.is_mostly(time.converting())) {
        // How much of it is read each time is unknown, and a library may open it several times for one pass.
        return Explanation{LibraryCause::rereading, time.all() / std::sqrt(signs.opens / signs.files)};
    }
    if (is_reopened(signs) && time.calls + time.database >= time.all() / 4) {
        return Explanation{LibraryCause::reopening, seconds_for_one_pass(signs) + time.converting() / 2};
    }
    return std::nullopt;
}

/// One pass is the job's choice, unless it gets next to nothing for the time.
std::optional<Explanation> cause_in_compression(const Signs& signs) {
    const LibraryTime& time = signs.time;
    if (!signs.is_written || !signs.is_mostly(time.compression)) {
        return std::nullopt;
    }
    if (signs.gzip.hardly_shrinks && time.compression >= signs.run / 2) {
        return Explanation{LibraryCause::futile_compression, time.all() - time.compression};
    }
    if (signs.gzip.has_slowest_level && !signs.gzip.hardly_shrinks) {
        return Explanation{LibraryCause::gzip_level, time.all() - (1 - left_of_slowest_gzip) * time.compression};
    }
    if (signs.slow_compression >= signs.run / 2) {
        return Explanation{LibraryCause::slow_compressor,
                           time.all() - (1 - left_of_slow_compressor) * signs.slow_compression};
    }
    return std::nullopt;
}

std::optional<Explanation> cause_in_calls(const Signs& signs) {
    const LibraryTime& time = signs.time;
    const double once = signs.size / signs.ranks;
    const DataSet* set = signs.set ? &*signs.set : nullptr;
    if (time.converting() > 0 && time.converting() >= time.calls / 4) {
        return Explanation{time.objects > time.converting() / 2 ? LibraryCause::objects : LibraryCause::text,
                           once / text_per_byte / binary_rate + time.compression / 2 + time.database};
    }
    if (const double chunk = set == nullptr ? 0 : set->chunk_bytes().value_or(0);
        chunk > 0 && chunk < 16 * KiB && set->chunks_per_call >= 8) {
        // Their index may take as much of the file as they do.
        const double data = std::min(once, chunk * signs.requests);
        return Explanation{LibraryCause::small_chunks,
                           data / binary_rate + std::min(time.compression, data / compressing_rate)};
    }
    const bool has_large_calls =
        set != nullptr ? set->bytes_per_call >= 256 * KiB : once >= slowest_fair_rate * time.calls;
    if (!has_large_calls) {
        return Explanation{LibraryCause::small_calls, time.all() - time.calls + once / binary_rate};
    }
    return std::nullopt;
}

} // namespace

LibraryTime library_time(const JobView& job, const FileList& files) {
    const auto seconds = [&](Work work, bool is_timed = false) {
        return job.sampled().seconds_in(
            files, [&](const Charge& one) { return one.work == work && one.is_timed() == is_timed; });
    };
    const double combining = seconds(Work::combining);
    return {seconds(Work::calls) + combining,
            seconds(Work::database),
            seconds(Work::text),
            seconds(Work::objects),
            seconds(Work::compression),
            seconds(Work::text, true),
            combining};
}

Signs signs_of(JobView& job, const FileList& files) {
    const Behaviour behaviour = job.measure(files);
    const Amounts& amounts = behaviour.amounts;
    Signs signs{library_time(job, files), 0, amounts[Amount::bytes]};
    signs.requests = amounts[Amount::requests];
    signs.ranks = std::max(1.0, job.activity().ranks_are_comparable ? behaviour.active_ranks : 1);
    signs.is_written = amounts[Amount::bytes_written] > amounts[Amount::bytes] / 4;
    std::set<RecordId> ids;
    // A file that is replaced by a rename has several ids.
    std::map<std::string_view, double> sizes;
    for (const std::uint32_t index : files) {
        const FileUse& file = job.activity().files[index];
        ids.insert(file.id);
        const auto mapped = job.profile().mapped_bytes.find(file.id);
        const double mapped_bytes = mapped == job.profile().mapped_bytes.end() ? 0 : mapped->second;
        signs.is_mapped = signs.is_mapped || mapped_bytes > file.amounts[Amount::bytes];
        sizes[file.name] = std::max({sizes[file.name], std::min(file.size, file.amounts[Amount::bytes]), mapped_bytes});
        if (const auto gzip = job.profile().sampled_run->gzip_files.find(file.id);
            gzip != job.profile().sampled_run->gzip_files.end()) {
            signs.gzip = gzip->second;
        }
    }
    for (const auto& [name, size] : sizes) {
        signs.size += size;
        signs.files += size > 0 ? 1 : 0;
    }
    signs.bytes = std::max(signs.bytes, signs.size);
    const Library* library = main_library(job, files);
    signs.has_file_per_chunk = library != nullptr && library->has_file_per_chunk;
    signs.slow_compression =
        job.sampled().seconds_in(files, [](const Charge& charge) { return charge.is_slow_compressor; });
    signs.run = job.profile().job.runtime_seconds.value_or(0);
    for (const Record record : job.profile().table(Module::posix)) {
        signs.opens += ids.contains(record.id()) ? record.amount(posix::OPENS) : 0;
    }
    for (const Record record : job.profile().table(Module::stdio)) {
        signs.opens += ids.contains(record.id()) ? record.amount(stdio::OPENS) : 0;
    }
    signs.set = noted_data_set(job, files);
    for (const std::string& filter : signs.set ? signs.set->filters : std::vector<std::string>()) {
        signs.gzip.has_slowest_level = signs.gzip.has_slowest_level || filter == "gzip 9" || filter == "gzip 8";
    }
    return signs;
}

std::optional<Explanation> cause_of(const Signs& signs) {
    for (const auto rule : {cause_in_files, cause_in_repeats, cause_in_opens, cause_in_compression, cause_in_calls}) {
        if (const auto why = rule(signs)) {
            return why;
        }
    }
    return std::nullopt;
}

} // namespace iosage::detect
