#include "formats/iotrace/notes.h"

#include <fmt/format.h>

#include <set>

#include "base/child_process.h"
#include "base/text.h"
#include "base/units.h"

namespace iosage::iotrace {
namespace {

struct Explanation {
    std::string_view kind;
    /// {} stands for the programs.
    std::string_view text;
    /// Job scripts and launchers start such helpers all the time, so those say little about the job.
    bool concerns_one_program;
};

constexpr auto explanations = std::to_array<Explanation>({
    {"static", "the I/O of {} is missing, as no tracer can enter a statically linked program; link it dynamically",
     true},
    {"set-uid", "the I/O of {} is missing, as the system lets no tracer into a set-uid or set-gid program", true},
    {"32-bit", "the I/O of {} is missing, as the tracer is for 64-bit programs", true},
    {"environment", "the I/O of {} is missing, as it was started without LD_PRELOAD or IOSAGE_TRACE; pass both on",
     true},
    {"io_uring", "what {} moved through io_uring is missing, as that bypasses the C library", false},
    {"libaio", "what {} moved through libaio is missing, as that bypasses the C library", false},
    {"lio_listio", "what {} moved through lio_listio is missing", false},
    {"full", "the tracing stopped when its disk was nearly full; name a larger one with --trace-dir", false},
    {"unwritable", "the tracing stopped when its file could no longer be written", false},
});

std::string name_some(const std::set<std::string>& names) {
    constexpr std::size_t most_named = 3;
    std::vector<std::string> named(names.begin(), names.end());
    named.resize(std::min(named.size(), most_named));
    return join(named, ", ") +
           (names.size() > most_named ? fmt::format(" and {} more", names.size() - most_named) : "");
}

} // namespace

void explain_notes(const std::vector<NodeIndex>& nodes, TraceInfo& info) {
    std::map<std::string, std::set<std::string>, std::less<>> subjects;
    std::optional<std::int64_t> signal;
    std::uint64_t damaged_bytes = 0;
    bool has_processes = false;
    for (const NodeIndex& node : nodes) {
        for (const Fields& note : node.notes) {
            subjects[text_in(note, "kind")].emplace(base_name(text_in(note, "subject")));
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
            info.is_incomplete = info.is_incomplete || !explanation.concerns_one_program;
            info.lacks_programs = info.lacks_programs || explanation.concerns_one_program;
        }
    }
    if (!has_processes && subjects.empty()) {
        info.warnings.emplace_back("the tracer was loaded into no process");
        info.is_incomplete = true;
    }
    if (signal > 0 && signal < 128) {
        info.warnings.push_back("the command was ended by " +
                                Ending{0, static_cast<int>(signal.value_or(0))}.describe());
    }
    if (damaged_bytes > 0) {
        info.warnings.push_back(fmt::format("the trace is damaged or cut short, and {} of it were skipped",
                                            format_bytes(static_cast<double>(damaged_bytes))));
        info.is_incomplete = true;
    }
}

} // namespace iosage::iotrace
