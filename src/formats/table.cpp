#include "formats/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/archive.h"
#include "base/folders.h"
#include "base/input_guard.h"
#include "base/line_reader.h"
#include "base/text.h"
#include "base/text_stream.h"
#include "base/units.h"
#include "formats/darshan/header.h"
#include "formats/darshan/log_reader.h"
#include "formats/dftracer/trace.h"
#include "formats/inputs/path_list.h"
#include "formats/iotrace/trace.h"
#include "formats/recorder/trace.h"
#include "formats/syscalls/trace.h"
#include "formats/workflow/readers.h"

namespace iosage::formats {
namespace {

/// Room for the words of a mail before the pasted text starts.
constexpr std::size_t recognition_bytes = 16 * KiB;

Profile read_log_text(const InputFile& file, ModuleSet /*wanted*/) {
    UnpackingStream text(file);
    return darshan::read_parser_text(text, file.name());
}

bool is_dftracer(Probe& probe) {
    return dftracer::looks_like_trace(probe.bytes()) ||
           (dftracer::has_file_name(probe.file.name()) && probe.file.size() > 0);
}

/// Opening it throws if it has no events.
bool is_dftracer_part(const std::string& path) {
    const LazyFile file(InputFile::open(path));
    return dftracer::looks_like_trace(Probe(*file.kept).bytes()) && dftracer::open_trace({file}, path) != nullptr;
}

/// It has a row of POSIX counters for each job.
bool is_job_table(Probe& probe) {
    const std::string text = lower_case(normalise_text(probe.file.head(), ""));
    return std::ranges::any_of(split(text, '\n'), [](std::string_view line) {
        return contains(line, "posix_bytes_read") && contains(line, "posix_bytes_written");
    });
}

/// Formats that are sure of themselves come before those that guess.
constexpr auto table = std::to_array<InputFormat>({
    {.name = "a Darshan log",
     .content = Content::log,
     .has_name = has_log_name,
     .recognises = [](Probe& probe) { return darshan::has_magic(probe.bytes()) && !probe.bytes().starts_with("2."); },
     .read_profile = darshan::read_log},
    {.name = "an IOSage trace",
     .content = Content::trace,
     .has_name = iotrace::has_file_name,
     .recognises =
         [](Probe& probe) {
             return iotrace::looks_like_trace(probe.bytes()) || iotrace::has_file_name(probe.file.name());
         },
     .run_of = iotrace::run_of,
     .open_files = iotrace::open_trace},
    {.name = "the text that darshan-parser prints",
     .content = Content::log_text,
     .recognises = [](Probe& probe) { return darshan::looks_like_parser_text(probe.bytes()); },
     .read_profile = read_log_text,
     .inflates = true},
    {.name = "a system-call trace",
     .content = Content::trace,
     .recognises = [](Probe& probe) { return syscalls::kind_of(probe.bytes()) != syscalls::FileKind::other; },
     .recognises_path = syscalls::is_run_folder,
     .is_part = syscalls::is_part,
     .open_files = syscalls::open_files,
     .open_path = syscalls::open_run,
     .inflates = true,
     .has_command_lines = false},
    {.name = "a DFTracer trace",
     .content = Content::trace,
     .has_name = dftracer::has_file_name,
     .recognises = is_dftracer,
     .is_part = is_dftracer_part,
     .open_files = dftracer::open_trace,
     .inflates = true},
    {.name = "a Recorder trace",
     .content = Content::trace,
     .recognises_path = recorder::is_raw_trace,
     .open_path = recorder::open_raw_trace,
     .has_command_lines = false},
    {.name = "a Recorder trace",
     .content = Content::trace,
     .recognises_path = recorder::is_text_trace,
     .open_path = recorder::open_text_trace,
     .has_command_lines = false},
    {.name = "a Recorder trace",
     .content = Content::trace,
     .recognises_path = recorder::is_parquet_trace,
     .open_path = recorder::open_parquet_trace,
     .has_command_lines = false},
    {.name = "WfFormat JSON",
     .content = Content::workflow,
     .recognises = [](Probe& probe) { return workflow::is_wfformat(probe.file, probe.text()); },
     .read_workflow = workflow::read_wfformat},
    {.name = "stage snapshots",
     .content = Content::snapshots,
     .recognises = [](Probe& probe) { return workflow::holds_snapshots(probe.file, probe.text()); }},
    {.name = "a Nextflow report",
     .content = Content::workflow,
     .recognises = [](Probe& probe) { return workflow::is_nextflow_report(probe.text()); },
     .read_workflow = workflow::read_nextflow_report},
    {.name = "a Snakemake benchmark",
     .content = Content::workflow,
     .recognises = [](Probe& probe) { return workflow::is_snakemake(probe.file, probe.text()); },
     .read_workflow_parts = workflow::read_snakemake},
    {.name = "a Nextflow trace",
     .content = Content::workflow,
     .recognises = [](Probe& probe) { return workflow::is_nextflow(probe.text()); },
     .read_workflow = workflow::read_nextflow},
    {.name = "a database",
     .content = Content::store,
     .recognises = [](Probe& probe) { return probe.file.head().starts_with("SQLite format 3"); }},
    {.name = "a table of jobs", .content = Content::job_table, .recognises = is_job_table},
    {.name = "an archive", .content = Content::archive, .has_name = has_archive_name, .recognises_path = is_archive},
    {.name = "a list of paths",
     .content = Content::path_list,
     .recognises =
         [](Probe& probe) { return !darshan::has_magic(probe.file.head()) && looks_like_path_list(probe.file); }},
});

template <class Test> const InputFormat* find_format(Contents among, const Test& fits) {
    const auto* const found = std::ranges::find_if(table, [&](const InputFormat& format) {
        return std::ranges::count(among, format.content) > 0 && fits(format);
    });
    return found == table.end() ? nullptr : found;
}

/// A folder may hold anything beside its traces.
bool passes(bool (*test)(const std::string&), const std::string& path) try {
    const SearchScope searching;
    return test != nullptr && test(path);
} catch (const Error&) {
    return false;
}

bool is_named_as(const InputFormat& format, std::string_view path) {
    return format.has_name != nullptr && format.has_name(path);
}

} // namespace

std::string_view Probe::bytes() {
    // A trace's own reader copes with a file that is cut short within its first bytes.
    if (!inflated_ && whole_file_codec(file.head()) && format_by_name(file.name(), {Content::trace}) == nullptr) {
        UnpackingStream content(file);
        inflated_ = PeekedStream(content, recognition_bytes).head();
    }
    return inflated_ ? *inflated_ : file.head().substr(0, recognition_bytes);
}

std::string_view Probe::text() {
    if (!text_) {
        text_ = decode_text(file.head().substr(0, recognition_bytes));
    }
    return *text_;
}

const InputFormat* recognise(const InputFile& file, Contents among) {
    Probe probe(file);
    return find_format(among, [&](const InputFormat& format) {
        return format.recognises != nullptr ? format.recognises(probe)
                                            : is_file(file.name()) && passes(format.recognises_path, file.name());
    });
}

const InputFormat* recognise_folder(const std::string& folder) {
    return find_format({Content::trace},
                       [&](const InputFormat& format) { return passes(format.recognises_path, folder); });
}

const InputFormat* format_by_name(std::string_view path, Contents among) {
    return find_format(among, [&](const InputFormat& format) { return is_named_as(format, path); });
}

const InputFormat* format_of_parts(const std::vector<std::string>& paths) {
    const auto find_by = [&](const auto& test) {
        return find_format({Content::trace}, [&](const InputFormat& format) {
            return std::ranges::any_of(paths, [&](const std::string& path) { return test(format, path); });
        });
    };
    const InputFormat* named = find_by(is_named_as);
    return named != nullptr ? named : find_by(is_part_of);
}

bool is_part_of(const InputFormat& format, const std::string& path) {
    const InputFormat* named = format_by_name(path, job_contents);
    return named != nullptr ? named == &format : passes(format.is_part, path);
}

bool is_trace_part(const std::string& path) {
    return format_of_parts({path}) != nullptr;
}

bool has_log_name(std::string_view path) {
    return path.ends_with(".darshan") || path.ends_with(".darshan.gz") || path.ends_with(".darshan.bz2") ||
           path.ends_with(".darshan_partial");
}

std::string names_of(Contents contents) {
    std::vector<std::string> names;
    for (const InputFormat& format : table) {
        if (std::ranges::count(contents, format.content) > 0 && std::ranges::count(names, format.name) == 0) {
            names.emplace_back(format.name);
        }
    }
    return fmt::format("{} or {}", join(std::span(names).first(names.size() - 1), ", "), names.back());
}

} // namespace iosage::formats
