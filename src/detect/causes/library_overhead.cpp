#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/statistics.h"
#include "base/units.h"
#include "detect/budget/excess.h"
#include "detect/causes/library_signs.h"

namespace iosage::detect {
namespace {

constexpr double least_starts = 3;
/// One command still has to do their work.
constexpr double spared_of_short_commands = 0.9;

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
    // Chunks also decide what calls the library makes, so they are the cause even where slow storage takes the time.
    const bool is_in_chunks = cause == LibraryCause::small_chunks || cause == LibraryCause::chunks_again ||
                              cause == LibraryCause::flushes ||
                              (cause == LibraryCause::many_files && signs.has_file_per_chunk);
    if (is_in_chunks || signs.time.all() >= (calls - signs.time.timed_text) / 2) {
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
