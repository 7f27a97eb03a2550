#include <fmt/format.h>

#include <algorithm>

#include "base/statistics.h"
#include "base/text.h"
#include "base/units.h"
#include "detect/budget/budget_report.h"
#include "explore/report/character_report.h"
#include "explore/report/exploration_report.h"

namespace iosage::explore {
namespace {

std::string headline(const Workload& workload) {
    std::vector<std::string> parts{workload.program.empty() ? workload.source : workload.program, workload.format,
                                   format_count(workload.processes, "process") +
                                       (workload.nodes > 0 ? " on " + format_count(workload.nodes, "node") : "")};
    if (workload.runtime_seconds) {
        parts.push_back(format_seconds(*workload.runtime_seconds));
    }
    if (workload.events) {
        parts.push_back(format_count(*workload.events, "event"));
    }
    return join(parts, " · ");
}

std::string describe_effort(const Workload& workload) {
    const Totals& totals = workload.totals;
    const double run = workload.runtime_seconds.value_or(0);
    if (!workload.knows_durations) {
        return "I/O makes " + format_count(totals.calls(), "call");
    }
    return fmt::format("I/O takes {} on the slowest thread{}", format_seconds(totals.slowest_seconds),
                       run >= totals.slowest_seconds && run > 0
                           ? fmt::format(" ({} of the run)", format_share(totals.slowest_seconds / run))
                           : "");
}

void write_workload(render::Document& page, const Workload& workload) {
    const Totals& totals = workload.totals;
    page.paragraph(fmt::format("{}, in {} ({} shared).", describe_effort(workload), format_count(totals.files, "file"),
                               format_count(workload.shared_files)));
    if (const auto& overlap = workload.overlap; overlap && overlap->io_seconds > 0) {
        page.paragraph(
            fmt::format("{} of the I/O is not overlapped by computation: {} on the process that waits longest.",
                        format_share(overlap->unoverlapped_seconds / overlap->io_seconds),
                        format_seconds(overlap->slowest_unoverlapped_seconds)));
    }
    render::Table table{{"", "calls", "small", "bytes", "time, summed"}, {}};
    for (const auto& [name, work, small] : {std::tuple("reads", &totals.reads, &totals.small_reads),
                                            std::tuple("writes", &totals.writes, &totals.small_writes)}) {
        table.rows.push_back({name, format_count(work->calls),
                              work->calls > 0 ? format_share(small->calls / work->calls) : "-",
                              format_bytes(work->bytes), format_seconds(work->seconds)});
    }
    if (workload.knows_metadata) {
        table.rows.push_back(
            {"metadata", format_count(totals.metadata.calls), "", "", format_seconds(totals.metadata.seconds)});
    }
    if (totals.syncs.calls > 0) {
        table.rows.push_back({"syncs", format_count(totals.syncs.calls), "", "",
                              workload.events ? format_seconds(totals.syncs.seconds) : "in the writes"});
    }
    if (!workload.knows_durations) {
        table.header.pop_back();
        std::ranges::for_each(table.rows, [](auto& row) { row.pop_back(); });
    }
    page.table(table);
}

std::string describe_places(const std::vector<Place>& places, std::size_t count) {
    std::vector<std::string> parts;
    for (const Place& place : places) {
        if (parts.empty() || place.share >= 0.05) {
            parts.push_back(place.share > 0.995 ? place.name
                                                : fmt::format("{} ({})", place.name, format_share(place.share)));
        }
    }
    return join(parts, ", ") + (count > parts.size() ? fmt::format("; {} in all", format_count(count)) : "");
}

void write_finding(render::Document& page, const Exploration& exploration, const Bottleneck& finding,
                   std::size_t number) {
    page.heading(fmt::format("{}. {}", number, finding.title),
                 std::string(name_of(finding.level)) + (finding.angle ? fmt::format(", {:.0f}°", *finding.angle) : ""));
    for (const Reason& reason : finding.reasons) {
        const bool is_new = &reason == finding.reasons.data() || reason.pattern != finding.reasons[0].pattern;
        if (!is_new && contains(finding.reasons[0].text, reason.text)) {
            continue;
        }
        const std::string& card =
            std::ranges::count(detect::measured_finding_ids, reason.rule) > 0 ? reason.rule : reason.pattern;
        page.item(reason.text + (card.empty() || !is_new ? "" : fmt::format(" (iosage cards {})", card)));
    }
    for (const Bottleneck& other : exploration.findings) {
        if (other.symptom_of == finding.id) {
            page.labelled_item("Symptom:", fmt::format("{} ({})", other.title, other.id));
        }
    }
    page.labelled_item(
        "Lost:",
        fmt::format("{} on the slowest thread{}", format_seconds(finding.lost_seconds),
                    finding.share_of_run ? fmt::format(", {} of the run", format_share(*finding.share_of_run)) : ""));
    if (!finding.files.empty()) {
        page.labelled_item("Files:", describe_places(finding.files, finding.totals.files));
        page.labelled_item("Processes:", describe_places(finding.processes, finding.totals.processes));
    }
    if (!finding.when.empty()) {
        page.labelled_item("When:", finding.when);
    }
}

void write_phases(render::Document& page, const Exploration& exploration) {
    if (!exploration.phases.list.empty()) {
        double in_phases = 0;
        for (const Phase& phase : exploration.phases.list) {
            in_phases += phase.bytes_read + phase.bytes_written;
        }
        const double bytes = exploration.workload.totals.bytes();
        // A heatmap, unlike events, may cover other calls than the totals do.
        const double outside = exploration.workload.events ? share_of(bytes - in_phases, bytes) : 0;
        const std::string when = describe_when(exploration.phases, exploration.workload.runtime_seconds.value_or(0));
        page.paragraph(outside < 0.2 ? fmt::format("I/O happens {}.", when)
                                     : fmt::format("I/O is densest {}; {} of the bytes move at other times.", when,
                                                   format_share(outside)));
    }
    for (const Straggler& straggler : exploration.phases.stragglers) {
        page.item(fmt::format("{} straggles in {}, by {} in all", straggler.process,
                              format_count(straggler.phases, "phase"), format_seconds(straggler.late_seconds)));
    }
}

/// A path's end tells more than its start.
std::string shortened(const std::string& name) {
    constexpr std::size_t longest = 60;
    if (name.size() <= longest) {
        return name;
    }
    const std::size_t slash = name.find('/', name.size() - longest + 3);
    return slash == std::string::npos ? name : "..." + name.substr(slash);
}

std::string title_of(const View& view) {
    return view.subjects.size() < view.subject_count
               ? fmt::format("{} ({} of {})", view.name, view.subjects.size(), format_count(view.subject_count))
               : view.name;
}

render::Table counts_table(const View& view) {
    render::Table table{{title_of(view), "commonest call", "calls", "read", "written"}, {}, 2};
    for (const Subject& subject : view.subjects) {
        const Totals& totals = subject.totals;
        table.rows.push_back({shortened(subject.name), subject.costliest_call, format_count(totals.calls()),
                              format_bytes(totals.reads.bytes), format_bytes(totals.writes.bytes)});
    }
    return table;
}

render::Table times_table(const View& view) {
    render::Table table{
        {title_of(view), "costliest call", "level", "lost", "slowest", "summed", "calls", "bytes", "angle"}, {}, 3};
    for (const Subject& subject : view.subjects) {
        const Totals& totals = subject.totals;
        table.rows.push_back({shortened(subject.name), subject.costliest_call,
                              subject.level == Severity::none ? "-" : std::string(name_of(subject.level)),
                              subject.lost_seconds > 0 ? format_seconds(subject.lost_seconds) : "-",
                              format_seconds(totals.slowest_seconds), format_seconds(totals.seconds()),
                              format_count(totals.calls()), format_bytes(totals.bytes()),
                              subject.angle ? fmt::format("{:.0f}°", *subject.angle) : "-"});
    }
    return table;
}

} // namespace

void write_exploration_title(render::Document& page, const Exploration& exploration) {
    page.title(headline(exploration.workload));
    if (!exploration.selection.empty()) {
        page.paragraph("Only: " + exploration.selection);
    }
    if (exploration.resemblance) {
        page.paragraph(describe(*exploration.resemblance));
    }
}

void write_exploration_findings(render::Document& page, const Exploration& exploration) {
    if (exploration.workload.totals.processes == 0) {
        page.paragraph(exploration.selection.empty()
                           ? "There are no POSIX or STDIO calls; --view layer shows what there is."
                           : "No call matches.");
    } else if (!exploration.workload.knows_durations) {
        page.paragraph("The trace does not time its calls, so it cannot show where time is lost, and the views rank by "
                       "calls. iosage diagnose finds the patterns that counts can show.");
    } else if (exploration.diagnosis && exploration.selection.empty()) {
        write_budget(page, *exploration.diagnosis);
    } else if (exploration.findings.empty()) {
        page.paragraph("No finding loses time in these calls.");
    }
    std::size_t number = 0;
    for (const Bottleneck& finding : exploration.findings) {
        if (std::ranges::count(exploration.findings, finding.symptom_of, &Bottleneck::id) == 0) {
            write_finding(page, exploration, finding, ++number);
        }
    }
}

void write_exploration_page(render::Document& page, const Exploration& exploration,
                            const std::vector<std::string>& views) {
    write_exploration_title(page, exploration);
    if (exploration.workload.totals.processes > 0) {
        write_workload(page, exploration.workload);
    }
    write_exploration_findings(page, exploration);
    page.gap();
    write_phases(page, exploration);
    if (exploration.character) {
        write_character(page, *exploration.character);
    }
    for (const View& view : exploration.views) {
        if (!view.subjects.empty() && std::count(views.begin(), views.end(), view.name) > 0) {
            page.table(exploration.workload.knows_durations ? times_table(view) : counts_table(view));
        }
    }
    page.notes(exploration.warnings);
}

} // namespace iosage::explore
