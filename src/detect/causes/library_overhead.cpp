#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/statistics.h"
#include "base/units.h"
#include "detect/budget/excess.h"

namespace iosage::detect {
namespace {

/// Bytes a second, for one process: arrays through a library in large calls, and stored bytes through a compressor.
constexpr double binary_rate = 500e6;
constexpr double compressing_rate = 40e6;
/// A number takes this much more room as text.
constexpr double text_per_byte = 3;
/// A library that moves data faster than this is not held up by the number of its calls.
constexpr double slowest_fair_rate = 60e6;
/// Libraries go over headers and indexes twice as a matter of course.
constexpr double least_repeats = 2.5;
constexpr double least_files = 30;
constexpr double least_opens_per_file = 20;
constexpr double least_starts = 3;
/// One command still has to do their work.
constexpr double spared_of_short_commands = 0.9;
/// What a low level of gzip takes, of the time of its level 9, and of that of xz or bzip2.
constexpr double left_of_slowest_gzip = 0.3;
constexpr double left_of_slow_compressor = 0.12;

/// The sampled seconds of some files, on the rank that has the most of each kind.
struct LibraryTime {
    double calls = 0;
    double database = 0;
    double text = 0;
    double objects = 0;
    double compression = 0;
    /// Within printf and scanf, and so among the calls' own seconds.
    double timed_text = 0;
    /// A part of `calls`.
    double combining = 0;

    [[nodiscard]] double all() const { return calls + database + text + objects + compression + timed_text; }
};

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

/// What some files show, from which their cause follows.
struct Signs {
    LibraryTime time;
    double files = 0;
    double bytes = 0;
    double size = 0;
    double opens = 0;
    double requests = 0;
    double ranks = 1;
    bool is_written = false;
    bool is_mapped = false;
    bool has_file_per_chunk = false;
    GzipFile gzip;
    /// In xz and bzip2.
    double slow_compression = 0;
    double run = 0;
    std::optional<DataSet> set;

    [[nodiscard]] double passes() const { return share_of(bytes, size); }
    [[nodiscard]] bool is_mostly(double seconds) const { return seconds >= time.all() / 2; }
};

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
    return signs;
}

/// A cause, and the seconds that the same work should take once it is removed.
struct Explanation {
    LibraryCause cause;
    double seconds_left;
};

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

std::optional<Explanation> cause_of(const Signs& signs) {
    const LibraryTime& time = signs.time;
    const double passes = std::max(1.0, signs.passes() / (signs.is_written ? 1 : signs.ranks));
    const double once = signs.size / signs.ranks;
    const double one_pass = once / binary_rate + std::min(time.compression / passes, once / compressing_rate);
    const double converting = time.text + time.timed_text + time.objects;
    const DataSet* set = signs.set ? &*signs.set : nullptr;
    if (signs.files > 1 && time.combining >= time.all() / 4) {
        // Each file must still be opened, though with fewer of its variables.
        return Explanation{LibraryCause::combining, (time.all() - time.combining) * 2 / 3};
    }
    if (signs.has_file_per_chunk && passes >= 2 * least_repeats) {
        return Explanation{LibraryCause::chunks_again, time.all() / passes};
    }
    if (signs.files >= least_files && signs.size / signs.files < MiB && !signs.is_mostly(converting) &&
        signs.is_mostly(time.calls)) {
        return Explanation{LibraryCause::many_files, one_pass};
    }
    const bool is_reopened = signs.opens >= least_opens_per_file * signs.files * signs.ranks;
    const bool opens_for_each_pass = signs.opens >= passes * signs.files / 2;
    const bool fits_cache = set != nullptr && set->touched_bytes <= set->cache_bytes;
    if (passes >= least_repeats && fits_cache && signs.is_written && !is_reopened) {
        return Explanation{LibraryCause::flushes, one_pass};
    }
    // HDF5 reads its headers anew for each small call, and other libraries have none.
    const bool is_read_through = set == nullptr && !signs.is_written && !is_reopened && passes >= 4 * least_repeats;
    const bool is_amplified = set != nullptr && set->amplification() >= least_repeats && !(fits_cache && is_reopened);
    if (passes >= least_repeats && (!signs.is_mostly(time.calls) || is_amplified || is_read_through)) {
        const double left = time.all() / passes;
        if (set != nullptr && (!opens_for_each_pass || is_amplified)) {
            return Explanation{LibraryCause::chunks_again, left};
        }
        return Explanation{signs.is_written ? LibraryCause::rewriting : LibraryCause::rereading, left};
    }
    if (is_reopened && signs.is_mapped && signs.is_mostly(converting)) {
        // How much of it is read each time is unknown, and a library may open it several times for one pass.
        return Explanation{LibraryCause::rereading, time.all() / std::sqrt(signs.opens / signs.files)};
    }
    if (is_reopened && time.calls + time.database >= time.all() / 4) {
        return Explanation{LibraryCause::reopening, one_pass + converting / 2};
    }
    if (const auto why = cause_in_compression(signs)) {
        return why;
    }
    if (converting > 0 && converting >= time.calls / 4) {
        return Explanation{time.objects > converting / 2 ? LibraryCause::objects : LibraryCause::text,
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

std::string title_of(LibraryCause cause, const Signs& signs, std::string_view library) {
    const std::string times =
        signs.passes() < least_repeats ? "again and again" : fmt::format("{:.0f} times", signs.passes());
    switch (cause) {
    case LibraryCause::text:
        return signs.is_written ? "Numbers are formatted as text" : "Text is parsed";
    case LibraryCause::objects:
        return signs.is_written ? "Objects are serialised one by one" : "Objects are rebuilt one by one";
    case LibraryCause::chunks_again:
        return signs.is_mostly(signs.time.compression)
                   ? fmt::format("The same chunks are {}compressed again and again", signs.is_written ? "" : "de")
                   : "The calls cut across the data set's layout";
    case LibraryCause::small_chunks:
        return "The chunks are too small";
    case LibraryCause::small_calls:
        return fmt::format("Many small calls into {}", library);
    case LibraryCause::flushes:
        return "The file is flushed after each small write";
    case LibraryCause::many_files:
        return fmt::format("Many small files go through {} one by one", library);
    case LibraryCause::combining:
        return fmt::format("Many files are opened and compared by {}", library);
    case LibraryCause::reopening:
        return "Files are opened again and again";
    case LibraryCause::rereading:
        return "The same data is read and decoded " + times;
    case LibraryCause::rewriting:
        return "The same data is encoded and written " + times;
    case LibraryCause::gzip_level:
        return "Output is compressed at gzip's slowest level";
    case LibraryCause::slow_compressor:
        return "Output goes through a slow compressor, xz or bzip2";
    case LibraryCause::futile_compression:
        return "Output is compressed, and hardly shrinks";
    default:
        return "Python starts and imports its modules again and again";
    }
}

void add_evidence(Finding& finding, const Signs& signs, LibraryCause cause) {
    const LibraryTime& time = signs.time;
    const auto add = [&](std::string feature, std::string text, double value) {
        finding.evidence.push_back({std::move(feature), std::move(text), value, 0});
    };
    std::vector<std::string> parts;
    for (const auto& [seconds, what] :
         {std::pair(time.compression, signs.is_written ? "compressing" : "decompressing"),
          std::pair(time.text + time.timed_text, signs.is_written ? "formatting text" : "parsing text"),
          std::pair(time.objects, "converting objects")}) {
        if (seconds >= time.all() / 10) {
            parts.push_back(fmt::format("{} {}", format_share(seconds / time.all()), what));
        }
    }
    add("library_seconds",
        fmt::format("{1} itself takes {0}{2}, against {3} in the system's calls", format_seconds(time.all()),
                    finding.library, parts.empty() ? "" : fmt::format(" ({})", join(parts, ", ")),
                    format_seconds(std::max(0.0, finding.behaviour.call_seconds - time.timed_text))),
        time.all());
    if (signs.passes() >= least_repeats) {
        add("passes",
            fmt::format("{} are moved for {} in the file{}", format_bytes(signs.bytes), format_bytes(signs.size),
                        signs.files > 1 ? "s" : ""),
            signs.passes());
    } else if (cause != LibraryCause::many_files && cause != LibraryCause::combining) {
        add("library_rate", fmt::format("that is {}/s", format_bytes(signs.bytes / signs.ranks / time.all())),
            signs.bytes / signs.ranks / time.all());
    }
    if (cause == LibraryCause::combining) {
        add("combining_seconds",
            fmt::format("comparing and joining the files takes {} of that", format_seconds(time.combining)),
            time.combining);
    } else if (cause == LibraryCause::many_files) {
        add("files",
            fmt::format("the files hold {} each, and {} pass in a second", format_bytes(signs.size / signs.files),
                        format_count(std::ceil(signs.files / finding.seconds))),
            signs.files);
    } else if (signs.opens >= least_repeats * signs.files * signs.ranks) {
        add("opens",
            fmt::format("there are {} of {}", format_count(signs.opens, "open"), format_count(signs.files, "file")),
            signs.opens);
    }
}

Finding finding_for(JobView& job, std::vector<std::pair<double, FileList>> found, LibraryCause cause, double saving) {
    Finding finding = finding_on_costliest(job, std::move(found));
    const Signs signs = signs_of(job, finding.members);
    const Library* library = main_library(job, finding.members);
    const TimeParts& time = finding.behaviour.time;
    const double calls = finding.behaviour.call_seconds;
    finding.library = library == nullptr ? "a library" : library->name;
    finding.library_cause = cause;
    finding.title = title_of(cause, signs, finding.library);
    const double share = std::min(1.0, saving / signs.time.all());
    finding.excess.library = finding.excess.conversion = share;
    finding.precedence = Precedence::rest_of_library;
    if (const double beneath = calls - signs.time.timed_text; signs.time.all() >= beneath / 2) {
        // Its change also removes the calls that the fault makes.
        const double fewer = std::max(signs.passes(), cause == LibraryCause::text ? text_per_byte : 1);
        const double spared = 1 - (1 - share_beyond_reference(job, finding)) / fewer;
        finding.precedence = Precedence::library;
        const bool keeps_calls = cause == LibraryCause::gzip_level || cause == LibraryCause::slow_compressor ||
                                 cause == LibraryCause::futile_compression;
        finding.excess.mpiio = finding.excess.metadata = finding.excess.faults = keeps_calls ? 0 : share;
        finding.excess.data = keeps_calls ? 0 : spared;
    }
    finding.excess.data =
        std::max(finding.excess.data, std::min(1.0, share_of(signs.time.timed_text * share, time.data)));
    add_evidence(finding, signs, cause);
    return finding;
}

std::optional<Finding> find_in_data(JobView& job) {
    struct Found {
        double saving = 0;
        std::vector<std::pair<double, FileList>> files;
    };
    std::map<LibraryCause, Found> by_cause;
    for (const Family& family : job.families()) {
        if (family.role != FileRole::data ||
            family.amounts[Amount::top_layer_seconds] < little_seconds / most_named_families ||
            library_time(job, family.files).all() < little_seconds / most_named_families) {
            continue;
        }
        const Signs signs = signs_of(job, family.files);
        if (const auto why = cause_of(signs); why && why->seconds_left < signs.time.all()) {
            Found& found = by_cause[why->cause];
            found.saving += signs.time.all() - why->seconds_left;
            found.files.emplace_back(signs.time.all(), family.files);
        }
    }
    const auto best = std::ranges::max_element(by_cause, {}, [](const auto& entry) { return entry.second.saving; });
    if (best == by_cause.end()) {
        return std::nullopt;
    }
    const LibraryCause cause = best->first;
    Finding finding = finding_for(job, std::move(best->second.files), cause, best->second.saving);
    // Converting an input that is read once pays only in later runs, so it must be worth more.
    const Amounts& amounts = finding.behaviour.amounts;
    const bool converts_input =
        amounts[Amount::bytes_written] == 0 && amounts[Amount::repeated_bytes] < amounts[Amount::bytes] / 4 &&
        (cause == LibraryCause::text || cause == LibraryCause::objects || cause == LibraryCause::many_files);
    return converts_input && is_little(job, finding.behaviour.time.within(finding.excess) / 2)
               ? std::nullopt
               : std::optional(std::move(finding));
}

Finding short_commands_finding(const JobView& job, Finding finding) {
    double runs = 0;
    for (const RunSample& start : job.sampled().starts) {
        runs += static_cast<double>(job.profile().sampled_run->commands[start.command].runs);
    }
    finding.library = "shell";
    finding.title = "A script starts very many short programs";
    finding.excess = {1, 1, 1, 1, 1};
    finding.efficacy = spared_of_short_commands;
    finding.evidence.push_back(
        {"starts", fmt::format("it starts {}, and each ends within a few milliseconds", format_count(runs, "program")),
         runs, 0});
    return finding;
}

/// A job must import its modules once.
std::optional<Finding> find_repeated_starts(JobView& job) {
    const auto software = std::ranges::find(job.families(), FileRole::software, &Family::role);
    if (software == job.families().end()) {
        return std::nullopt;
    }
    std::map<std::uint32_t, std::map<std::int64_t, double>> by_rank;
    for (const Charge& charge : job.sampled().charges) {
        if (charge.work == Work::imports) {
            by_rank[charge.rank][charge.sample->process] += charge.sample->seconds;
        }
    }
    Finding finding = finding_on(job, {software->files});
    finding.library_cause = LibraryCause::startup;
    finding.precedence = Precedence::library;
    if (job.sampled().seconds_in(finding.members, [](const Charge& charge) {
            return charge.work == Work::imports && charge.library == nullptr;
        }) > finding.behaviour.time.conversion / 2) {
        return short_commands_finding(job, std::move(finding));
    }
    const std::map<std::int64_t, double>& starts = by_rank[finding.behaviour.slowest_rank];
    const double all = finding.behaviour.time.conversion;
    if (static_cast<double>(starts.size()) < least_starts) {
        return std::nullopt;
    }
    const double share =
        1 - std::ranges::max_element(starts, {}, [](const auto& start) { return start.second; })->second / all;
    finding.library = "Python";
    finding.title = title_of(LibraryCause::startup, {}, "");
    finding.excess = {share, share, share, share, share};
    const auto count = static_cast<double>(starts.size());
    finding.evidence.push_back(
        {"starts",
         fmt::format("{} one after another each take {} to start, import and end", format_count(count, "interpreter"),
                     format_seconds(finding.seconds / count)),
         count, 0});
    return finding;
}

} // namespace

const Library* main_library(const JobView& job, const FileList& files) {
    std::map<std::string_view, std::pair<double, const Library*>> by_name;
    for (const std::uint32_t file : files) {
        for (const Charge& charge : job.sampled().of(file)) {
            if (charge.library != nullptr && charge.work != Work::gather) {
                auto& [seconds, library] = by_name[charge.library->name];
                seconds += charge.sample->seconds;
                library = charge.library;
            }
        }
    }
    const auto most = std::ranges::max_element(by_name, {}, [](const auto& entry) { return entry.second.first; });
    return most == by_name.end() ? nullptr : most->second.second;
}

std::optional<Finding> find_library_overhead(JobView& job) {
    if (job.sampled().charges.empty()) {
        return std::nullopt;
    }
    const auto saving_of = [](const std::optional<Finding>& finding) {
        return finding ? finding->behaviour.time.within(finding->excess) : 0;
    };
    std::optional<Finding> in_data = find_in_data(job);
    std::optional<Finding> in_starts = find_repeated_starts(job);
    std::optional<Finding>& finding = saving_of(in_starts) > saving_of(in_data) ? in_starts : in_data;
    if (!finding || is_little(job, saving_of(finding))) {
        return std::nullopt;
    }
    finding->id = library_id;
    finding->kind = FindingKind::measured;
    return std::move(finding);
}

} // namespace iosage::detect
