#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/child_process.h"
#include "base/text.h"
#include "base/units.h"
#include "formats/iotrace/node_index.h"

namespace iosage::iotrace {
namespace {

/// What a note says is missing. Job scripts and launchers start untraceable helpers all the time, so missing
/// programs say little about the job.
enum class Gap : std::uint8_t { none, programs, calls };

struct Explanation {
    std::string_view kind;
    /// {} stands for the programs.
    std::string_view text;
    Gap gap;
};

constexpr auto explanations = std::to_array<Explanation>({
    {"static", "the I/O of {} is missing, as no tracer can enter a statically linked program; link it dynamically",
     Gap::programs},
    {"set-uid", "the I/O of {} is missing, as the system lets no tracer into a set-uid or set-gid program",
     Gap::programs},
    {"32-bit", "the I/O of {} is missing, as the tracer is for 64-bit programs", Gap::programs},
    {"environment", "the I/O of {} is missing, as it was started without LD_PRELOAD or IOSAGE_TRACE; pass both on",
     Gap::programs},
    {"ssh", "the I/O of what ssh ran on other hosts is missing; start it with srun or mpirun", Gap::programs},
    {"io_uring", "what {} moved through io_uring is missing, as that bypasses the C library", Gap::calls},
    {"libaio", "what {} moved through libaio is missing, as that bypasses the C library", Gap::calls},
    {"lio_listio", "what {} moved through lio_listio is missing", Gap::calls},
    {"protected", "calls of {} may be missing, MPI-IO among them, as the system forbids the tracer to redirect them",
     Gap::calls},
    {"no_stacks",
     "the time inside compiled libraries and in mapped files is missing, as perf_event_open was refused ({}); it needs "
     "kernel.perf_event_paranoid at 2 or lower, and in a container a profile that allows the call",
     Gap::none},
    {"no_memory",
     "Python's lines and the time inside its libraries are missing, as the system forbids reading a process's memory; "
     "that needs kernel.yama.ptrace_scope at 1 or lower",
     Gap::none},
    {"python", "the lines of Python {} and the time inside its libraries are missing; this IOSage reads 3.9 to 3.15",
     Gap::none},
    {"no_samples", "the sampling stopped, so some time inside libraries is missing: {}", Gap::none},
    {"summed",
     "the trace reached its budget on the disk, so later calls were summed up by file: counts, bytes and times are "
     "exact, but single calls are not listed; for those, name a folder with more free space with --trace-dir",
     Gap::none},
    {"folded", "the sums reached their budget too, so later files were counted together by folder, as FOLDER/*-PROCESS",
     Gap::none},
    {"full", "the tracing stopped at the end of its room on the disk; name a larger one with --trace-dir", Gap::calls},
    {"unwritable", "the tracing stopped when its file could no longer be written", Gap::calls},
});

std::string name_some(const std::set<std::string>& names) {
    constexpr std::size_t most_named = 3;
    std::vector<std::string> named(names.begin(), names.end());
    named.resize(std::min(named.size(), most_named));
    return join(named, ", ") +
           (names.size() > most_named ? fmt::format(" and {} more", names.size() - most_named) : "");
}

std::uint64_t calls_noted_as(std::string_view kind, const std::vector<NodeIndex>& nodes) {
    constexpr std::int64_t most_calls = std::int64_t{1} << 50;
    std::int64_t calls = 0;
    for (const NodeIndex& node : nodes) {
        for (const Fields& note : node.notes) {
            const std::int64_t more = text_in(note, "kind") == kind ? number_in(note, "calls").value_or(0) : 0;
            calls = std::min(most_calls, calls + std::clamp<std::int64_t>(more, 0, most_calls));
        }
    }
    return static_cast<std::uint64_t>(calls);
}

/// MPI's launchers bring the tracer along.
bool runs_ssh_by_itself(const NodeIndex& node) {
    const auto program_of = [](const ProcessIndex& process) {
        return process.programs.empty() ? "" : base_name(process.programs.back());
    };
    return std::ranges::any_of(node.processes, [&](const ProcessIndex& process) {
        if (program_of(process) != "ssh") {
            return false;
        }
        const auto parent = std::ranges::find(node.processes, process.parent, &ProcessIndex::id);
        const std::string_view caller = parent == node.processes.end() ? "" : program_of(*parent);
        return !contains(caller, "hydra") && !caller.starts_with("mpi") && !is_among(caller, "orterun prte prterun");
    });
}

void explain_losses(const std::vector<NodeIndex>& nodes, TraceInfo& info) {
    if (const std::uint64_t lost = calls_noted_as("lost", nodes); lost > 0) {
        info.warnings.push_back(fmt::format("the trace is missing {} that could not be saved, so the figures are "
                                            "lower bounds",
                                            format_count(lost, "call")));
        info.is_incomplete = true;
    }
    if (const std::uint64_t unfinished = calls_noted_as("unfinished", nodes); unfinished > 0) {
        info.warnings.push_back(fmt::format("the trace is missing up to {} that never returned, as after a jump out "
                                            "of a signal handler or a thread's cancellation",
                                            format_count(unfinished, "call")));
    }
}

} // namespace

void explain_notes(const std::vector<NodeIndex>& nodes, TraceInfo& info) {
    std::map<std::string, std::set<std::string>, std::less<>> subjects;
    std::optional<std::int64_t> signal;
    std::uint64_t damaged_bytes = 0;
    bool has_processes = false;
    for (const NodeIndex& node : nodes) {
        for (const Fields& note : node.notes) {
            if (const std::string kind = text_in(note, "kind"); kind != "load") {
                subjects[kind].emplace(base_name(text_in(note, "subject")));
            }
        }
        if (runs_ssh_by_itself(node)) {
            subjects["ssh"];
        }
        for (const Fields& run : node.runs) {
            signal = signal > 0 ? signal : number_in(run, "signal");
        }
        damaged_bytes += node.damaged_bytes;
        has_processes = has_processes || !node.processes.empty();
    }
    for (const Explanation& explanation : explanations) {
        if (const auto found = subjects.find(explanation.kind); found != subjects.end()) {
            info.warnings.push_back(fmt::format(fmt::runtime(explanation.text), name_some(found->second)));
            info.is_incomplete = info.is_incomplete || explanation.gap == Gap::calls;
            info.lacks_programs = info.lacks_programs || explanation.gap == Gap::programs;
        }
    }
    explain_losses(nodes, info);
    if (!has_processes && subjects.empty()) {
        info.warnings.emplace_back("the tracer was loaded into no process");
        info.is_incomplete = true;
    }
    if (signal > 0 && signal < 128) {
        info.warnings.push_back("the command was ended by " +
                                Termination{0, static_cast<int>(signal.value_or(0))}.describe());
    }
    if (damaged_bytes > 0) {
        info.warnings.push_back(fmt::format("the trace is damaged or cut short, and {} of it were skipped",
                                            format_bytes(static_cast<double>(damaged_bytes))));
        info.is_incomplete = true;
    }
}

} // namespace iosage::iotrace
