#include "formats/syscalls/trace.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/text_map.h"
#include "base/units.h"
#include "formats/syscalls/call_cursor.h"
#include "formats/syscalls/path_resolver.h"
#include "formats/syscalls/samples.h"

namespace iosage::syscalls {
namespace {

std::string_view path_of(const CallRecord& record) {
    constexpr std::array<std::string_view, 3> streams{"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    if (record.file_path == socket_path) {
        return "";
    }
    if (!record.file_path.empty() || !record.path.empty()) {
        return record.file_path.empty() ? record.path : record.file_path;
    }
    const auto descriptor = static_cast<std::uint64_t>(record.descriptor.value_or(-1));
    return descriptor < streams.size() ? streams[descriptor] : "";
}

/// Turns the records of one part into events.
class EventMaker {
public:
    EventMaker(Catalogue& catalogue, Nanoseconds origin) : catalogue_(catalogue), origin_(origin) {}

    Event make(const CallRecord& record) {
        auto [number, call] = call_of(record.name, record.layer);
        if (record.file_path == socket_path && is_transfer(call->operation)) {
            std::tie(number, call) = call_of(record.name, EventLayer::mpi);
        }
        const std::optional<std::int64_t> result = parse_integer(record.result);
        const bool opens = call->operation == Operation::open;
        Event event{.duration = record.duration.value_or(0),
                    .thread = thread_of(record),
                    .file = file_of(path_of(record)),
                    .target = file_of(record.new_path),
                    .call = number,
                    .count = static_cast<std::uint32_t>(record.count)};
        event.start = std::clamp(record.time - event.duration - origin_, -limits::longest_time, limits::longest_time);
        event.failed = result ? *result < 0
                              : (opens && !record.result.empty() && record.result != stream_was_opened) ||
                                    record.result == "18446744073709551615";
        event.descriptor = static_cast<std::int32_t>(
            std::clamp<std::int64_t>((opens && result ? result : record.descriptor).value_or(-1), -1, INT32_MAX));
        event.requested = std::clamp<std::int64_t>(record.size.value_or(-1), -1, limits::largest_transfer);
        if (is_transfer(call->operation)) {
            event.size = std::clamp<std::int64_t>(result.value_or(0), 0, limits::largest_transfer);
        }
        if (record.offset >= 0 && record.offset <= limits::largest_transfer && call->operation != Operation::map) {
            event.offset = record.offset.value_or(0);
        }
        return event;
    }

private:
    /// By the ids of process and thread.
    using Threads = std::map<std::pair<std::int64_t, std::uint64_t>, std::uint32_t>;

    std::uint32_t thread_of(const CallRecord& record) {
        auto& of_node = threads_.entry({record.node}, [] { return Threads(); });
        const auto [entry, is_new] = of_node.try_emplace({record.process.value_or(0), record.thread.value_or(0)});
        if (is_new) {
            const std::uint32_t process = catalogue_.add_process(record.node, entry->first.first);
            entry->second = catalogue_.add_thread(process, static_cast<std::int64_t>(entry->first.second));
            if (record.rank) {
                catalogue_.set_rank(process, *record.rank);
            }
        }
        return entry->second;
    }

    std::uint32_t file_of(std::string_view path) {
        return path.empty() ? Catalogue::no_file : files_.entry({path}, [&] { return catalogue_.add_file(path); });
    }

    /// Its number and its entry.
    std::pair<std::uint32_t, const Call*> call_of(std::string_view name, EventLayer layer) {
        return calls_[static_cast<std::size_t>(layer)].entry({name}, [&] {
            const std::uint32_t number = catalogue_.add_call(name, layer);
            return std::pair(number, &catalogue_.call(number));
        });
    }

    Catalogue& catalogue_;
    Nanoseconds origin_;
    TextMap<std::uint32_t> files_;
    std::array<TextMap<std::pair<std::uint32_t, const Call*>>, event_layer_names.size()> calls_;
    TextMap<Threads> threads_;
};

using Span = std::optional<std::pair<Nanoseconds, Nanoseconds>>;

void cover(Span& span, Nanoseconds time) {
    span = span ? std::pair(std::min(span->first, time), std::max(span->second, time)) : std::pair(time, time);
}

void add_once(std::vector<std::string>& warnings, const std::string& warning) {
    if (std::ranges::count(warnings, warning) == 0) {
        warnings.push_back(warning);
    }
}

} // namespace

SyscallTrace::SyscallTrace(std::vector<TraceFile> files, std::string source) {
    info_.source = std::move(source);
    info_.format = "system-call trace";
    info_.has_durations = false;
    info_.has_offsets = false;
    const auto has_samples = [](const TraceFile& file) {
        return file.kind != FileKind::other && !holds_calls(file.kind);
    };
    std::ranges::copy_if(files, std::back_inserter(sample_files_), has_samples);
    std::erase_if(files, has_samples);
    const Span calls = index_calls(files);
    const Span samples = check_samples();
    const Span span = calls ? calls : samples;
    if (!span) {
        throw Error(ErrorKind::invalid, info_.source, "it holds no call and no sample that can be read",
                    "check that the tracer ran, and that dstat had -t");
    }
    const Nanoseconds runtime = std::min(span->second - span->first, limits::longest_time);
    info_.origin = span->first;
    info_.job.start_time = to_seconds(span->first);
    info_.job.runtime_seconds = to_seconds(runtime);
    info_.resources = resource_use(sample_files_, span->first, runtime);
    info_.ranks_are_comparable = parts_.size() <= 1 || info_.has_durations;
    if (calls && !info_.has_durations) {
        info_.warnings.emplace_back("this tracer does not see fread, fwrite, fprintf, stat, lseek, fsync or vector "
                                    "I/O, so a program may do more than it shows");
    }
}

Span SyscallTrace::index_calls(const std::vector<TraceFile>& files) {
    Span span;
    std::map<std::pair<std::string, std::int64_t>, std::vector<CallFile>> processes;
    std::vector<std::string> unread;
    for (const TraceFile& file : files) {
        PartReport ignored;
        CallCursor start(file, ignored);
        if (file.kind == FileKind::other || !start.advance()) {
            unread.push_back(file.path);
            continue;
        }
        const CallRecord& first = start.record;
        info_.has_durations = info_.has_offsets = first.duration.has_value();
        cover(span, first.time - first.duration.value_or(0));
        for (CallCursor end(file, ignored, 16 * KiB); end.advance();) {
            cover(span, end.record.time);
            if (end.run_name != start.run_name) {
                add_once(info_.warnings,
                         fmt::format(
                             "{} holds several runs, which are read as one; export them to a folder to keep them apart",
                             file.path));
            }
        }
        processes[{std::string(first.node), first.process.value_or(0)}].push_back(
            {file, first.time, first.process.value_or(0)});
    }
    for (auto& [process, part] : processes) {
        std::ranges::stable_sort(part, {}, &CallFile::first_time);
        parts_.push_back(std::move(part));
    }
    if (!unread.empty()) {
        info_.warnings.push_back(
            fmt::format("nothing could be read in {}, such as {}", format_count(unread.size(), "file"), unread[0]));
    }
    return span;
}

Span SyscallTrace::check_samples() {
    Span span;
    PartReport all;
    for (const TraceFile& file : sample_files_) {
        const PartReport report = read_samples(file, [&](const Sample& sample) { cover(span, sample.time); });
        all.first_bad_line = all.bad_lines == 0 ? report.first_bad_line : all.first_bad_line;
        all.bad_lines += report.bad_lines;
        std::ranges::for_each(report.warnings, [&](const std::string& warning) { add_once(info_.warnings, warning); });
        if (file.kind == FileKind::json_dstat) {
            add_once(info_.warnings, "if the study's own converter wrote dstat's JSON, rates below 10 MiB/s may be "
                                     "1,024 times too low; prefer the raw files");
        }
        if (report.is_cut_short) {
            info_.warnings.push_back(file.path + " is cut short");
        }
    }
    if (all.bad_lines > 0) {
        info_.warnings.push_back(fmt::format("{} could not be read; the first is {}",
                                             format_count(all.bad_lines, "sample"), all.first_bad_line));
    }
    return span;
}

std::vector<std::string> SyscallTrace::files() const {
    std::vector<std::string> paths;
    for (const std::vector<CallFile>& part : parts_) {
        std::ranges::transform(part, std::back_inserter(paths), [](const CallFile& calls) { return calls.file.path; });
    }
    std::ranges::transform(sample_files_, std::back_inserter(paths), &TraceFile::path);
    return paths;
}

PartReport SyscallTrace::read_records(std::size_t part, const RecordSink& sink) const {
    const std::vector<CallFile>& files = parts_.at(part);
    PartReport report;
    PathResolver resolver;
    decltype(CallRecord::process) first_process;
    bool has_several_processes = false;
    // A heap of the threads that have begun and not ended, with the earliest call on top.
    using Running = std::pair<std::size_t, std::unique_ptr<CallCursor>>;
    std::vector<Running> running;
    const auto is_later = [](const Running& a, const Running& b) {
        return std::pair(a.second->record.time, a.first) > std::pair(b.second->record.time, b.first);
    };
    for (std::size_t next = 0; next < files.size() || !running.empty();) {
        if (next < files.size() && (running.empty() || files[next].first_time <= running[0].second->record.time)) {
            running.emplace_back(next, std::make_unique<CallCursor>(files[next].file, report));
            ++next;
        } else {
            std::ranges::pop_heap(running, is_later);
            CallRecord& record = running.back().second->record;
            resolver.resolve(record);
            first_process = first_process ? first_process : record.process;
            has_several_processes = has_several_processes || record.process != first_process;
            sink(record);
        }
        if (running.back().second->advance()) {
            std::ranges::push_heap(running, is_later);
        } else {
            running.pop_back();
        }
    }
    if (resolver.unresolved() > 0) {
        report.warnings.push_back(fmt::format(
            "{} of {} {} no path, as the descriptor was inherited, duplicated or a pipe",
            resolver.unresolved() == 1 ? "1 read or write" : format_count(resolver.unresolved()) + " reads and writes",
            has_several_processes ? "its processes" : fmt::format("process {}", files[0].process),
            resolver.unresolved() == 1 ? "has" : "have"));
    }
    return report;
}

PartReport SyscallTrace::read_part(std::size_t part, Catalogue& catalogue, const EventSink& sink) const {
    EventMaker maker(catalogue, info_.origin.value_or(0));
    EventBatcher events(sink);
    PartReport report = read_records(part, [&](const CallRecord& record) { events.add(maker.make(record)); });
    events.flush();
    return report;
}

} // namespace iosage::syscalls
