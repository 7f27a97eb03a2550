#include "detect/budget/budget_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/calendar.h"
#include "base/statistics.h"
#include "base/text.h"
#include "base/units.h"
#include "detect/budget/reference.h"
#include "render/render.h"

namespace iosage::detect {
namespace {

namespace cause = budget_cause;

struct PlainLine {
    std::string_view cause;
    std::string_view label;
    /// The one measurement that would tell why it takes so long.
    std::string_view next_step;
};
constexpr auto plain_lines = std::to_array<PlainLine>({
    {cause::library, "Inside I/O libraries",
     "Compression, type conversion or waiting for other ranks may take it; a profile of the program (perf record -g) "
     "would tell."},
    {cause::conversion, "Compressing and converting data", ""},
    {cause::imports, "Starting programs, and imports", ""},
    {cause::faults, "Page faults in mapped files", ""},
    {cause::gather, "Gathering data for the writer", ""},
    {cause::mpiio, "Inside MPI-IO",
     "Ranks may wait there for others that come late; a run with a barrier before each collective call would tell."},
    {cause::metadata, "Opening, closing and probing files",
     "A close may wait for the data, or the metadata server was busy; iosage run shows which calls take it, and iosage "
     "probe what they cost here."},
    {cause::software, "Program modules and libraries",
     "A run with the software on a node's own disk, or in a container image, would tell what that saves."},
    {cause::console, "The console and system files",
     "A run with the output sent to a file would tell whether the launcher or a pipe holds it up."},
    {cause::transfer, "Moving the data", ""},
    {cause::unexplained, "Unexplained",
     "iosage probe FOLDER, with as many processes, would tell whether this storage can do more."},
});

const PlainLine* plain_line(std::string_view name) {
    const auto* const line = std::ranges::find(plain_lines, name, &PlainLine::cause);
    return line == plain_lines.end() ? nullptr : line;
}

std::string name_of_reference(const Reference& reference) {
    if (reference.source == ReferenceSource::probe) {
        return fmt::format("the rates that {} measured from {} on {}",
                           reference.is_probe_smaller ? "a probe with fewer processes" : "the probe",
                           reference.probe_host, format_day(day_of(reference.probe_time)));
    }
    const std::string rate = format_bytes(share_of(reference.bytes, reference.reference_seconds));
    return reference.source == ReferenceSource::peers
               ? fmt::format("{}/s, which other jobs of this size get there, by the store", rate)
               : fmt::format("{}/s, a cautious default for {}", rate,
                             reference.kind == StorageKind::local || reference.kind == StorageKind::nfs
                                 ? "such storage"
                                 : "so many processes");
}

void write_reference(render::Document& page, const Reference& reference) {
    const bool is_known = reference.kind != StorageKind::unknown && reference.kind != StorageKind::other;
    page.paragraph(fmt::format("Reference: the job took {} for {}{}{}, or {}/s. At {}, that much takes {}.",
                               format_seconds(reference.seconds), format_bytes(reference.bytes),
                               reference.mount.empty() ? "" : " on " + reference.mount,
                               is_known ? fmt::format(" ({})", title_of(reference.kind)) : "",
                               format_bytes(share_of(reference.bytes, reference.seconds)), name_of_reference(reference),
                               format_seconds(reference.reference_seconds)));
}

void write_rest_of_run(render::Document& page, const RestOfRun& rest, double run) {
    std::vector<std::string> parts;
    for (const auto& [seconds, what] : {std::pair(rest.computing, "computing"), std::pair(rest.in_mpi, "in MPI"),
                                        std::pair(rest.waiting, "waiting"), std::pair(rest.tracing, "in the tracer")}) {
        if (seconds >= negligible_share_of_run * run) {
            parts.push_back(fmt::format("{} {}", format_seconds(seconds), what));
        }
    }
    if (!parts.empty()) {
        page.paragraph(fmt::format("The rest of the run: {}.", join(parts, ", ")));
    }
}

void write_commands(render::Document& page, const std::vector<CommandTime>& commands) {
    constexpr std::size_t longest_command = 56;
    render::Table table{{"The script's commands", "Line", "Runs", "Time"}, {}};
    for (const CommandTime& time : commands) {
        const std::vector<std::string> lines = wrap(time.command, longest_command);
        table.rows.push_back({lines.empty() ? "" : lines[0] + (lines.size() > 1 ? " ..." : ""),
                              time.place.line > 0 ? std::to_string(time.place.line) : "", format_count(time.runs),
                              format_seconds(time.seconds)});
    }
    page.table(table);
}

std::string describe_unexplained(const Diagnosis& diagnosis) {
    const auto is_lead = [](const BudgetLine& line) {
        return !line.is_finding && !plain_line(line.cause)->next_step.empty();
    };
    const auto lead = std::ranges::find_if(diagnosis.budget.lines, is_lead);
    std::string text = "I/O is costly and slow here, and no cause is proven.";
    if (lead == diagnosis.budget.lines.end()) {
        return text;
    }
    const auto& reference = diagnosis.budget.reference;
    const bool is_probed = lead->cause == cause::unexplained && reference &&
                           reference->source == ReferenceSource::probe && !reference->is_probe_smaller;
    return text + fmt::format(" The best lead is the {} {}{}. {}", format_seconds(lead->seconds),
                              lead->cause == cause::unexplained
                                  ? "by which reads and writes exceed the reference"
                                  : fmt::format("under \"{}\"", plain_line(lead->cause)->label),
                              lead->files.empty() ? "" : ", mostly in " + lead->files,
                              is_probed ? "A probe right before another run would tell whether the storage was busy."
                                        : plain_line(lead->cause)->next_step);
}

std::string describe_incomplete(const Diagnosis& diagnosis) {
    if (!diagnosis.job.io_seconds && diagnosis.job.has_durations) {
        return "No verdict: too little of this log could be read.";
    }
    if (!diagnosis.job.has_durations) {
        return "The counts show no pattern worth changing, but they cannot tell whether I/O slows this job.";
    }
    return diagnosis.job.files == 0 && diagnosis.budget.lines.empty()
               ? "No verdict: no file I/O was recorded. The notes say why that does not clear the job."
               : "No bottleneck worth changing in what this input shows, but it is too incomplete to clear the job.";
}

std::string describe_healthy(const Diagnosis& diagnosis) {
    const double io = diagnosis.job.io_seconds.value_or(0);
    if (diagnosis.job.files == 0 && io == 0) {
        return "No file I/O was recorded. Change nothing.";
    }
    const double run = diagnosis.job.runtime_seconds.value_or(0);
    const double transfer = diagnosis.budget.seconds_of(cause::transfer);
    if (transfer >= io / near_factor && io >= little_share_of_run * run) {
        return "Healthy: the job moves its data about as fast as the reference, or faster. Change nothing.";
    }
    if (const double converting = diagnosis.budget.seconds_of(cause::conversion);
        converting >= std::max(little_seconds, little_share_of_run * run)) {
        return fmt::format(
            "Healthy: the job takes {} to compress or convert its data, and does that only once. Change nothing, "
            "unless a faster compressor or a lower level would do.",
            format_seconds(converting));
    }
    // Only its shortness clears this run, and people often trace a small sample of their job.
    if (const double own = io - diagnosis.budget.seconds_of(cause::imports);
        run > 0 && own - transfer >= little_share_of_run * run && own - transfer < little_seconds) {
        return fmt::format("Healthy: I/O is {} of this run, but only {}. Change nothing. If the run stands for a "
                           "longer job, diagnose that one too.",
                           format_share(own / run), format_seconds(own));
    }
    return "Healthy: faster I/O would gain this job little. Change nothing.";
}

std::string describe_change(const Diagnosis& diagnosis) {
    const auto causes = std::ranges::count_if(diagnosis.findings, [](const Finding& finding) {
        return finding.worth_changing && finding.symptom_of.empty();
    });
    const auto& speedup = diagnosis.findings.at(0).speedup;
    return fmt::format("{} worth making.{}", causes == 1 ? "One change is" : fmt::format("{} changes are", causes),
                       speedup ? fmt::format(" {} should make the job {}.", causes == 1 ? "It" : "The first",
                                             describe_speedup(*speedup))
                               : "");
}

} // namespace

std::string describe_speedup(const Speedup& speedup) {
    // Past this, the forecast says only that next to nothing of the run is left.
    constexpr double most_telling = 20;
    if (speedup.highest > most_telling) {
        return fmt::format("{} as fast (at least {})",
                           speedup.expected > most_telling ? "many times" : "about " + format_factor(speedup.expected),
                           format_factor(speedup.lowest));
    }
    return fmt::format("about {} as fast ({} to {})", format_factor(speedup.expected), format_factor(speedup.lowest),
                       format_factor(speedup.highest));
}

std::size_t number_of(const Diagnosis& diagnosis, std::string_view id) {
    const Finding* wanted = diagnosis.find(id);
    if (wanted == nullptr || !wanted->worth_changing) {
        return 0;
    }
    wanted = wanted->symptom_of.empty() ? wanted : diagnosis.find(wanted->symptom_of);
    return 1 + static_cast<std::size_t>(std::count_if(diagnosis.findings.data(), wanted, [](const Finding& finding) {
               return finding.symptom_of.empty();
           }));
}

std::string budget_label(const Diagnosis& diagnosis, std::string_view cause) {
    const Finding* finding = diagnosis.find(cause);
    const PlainLine* line = plain_line(cause);
    return std::string(finding != nullptr ? finding->title : (line != nullptr ? line->label : cause));
}

std::map<std::string, std::string> plain_line_labels() {
    std::map<std::string, std::string> labels;
    for (const PlainLine& line : plain_lines) {
        labels.emplace(line.cause, line.label);
    }
    return labels;
}

std::string describe_verdict(const Diagnosis& diagnosis) {
    constexpr std::array describers{describe_change, describe_healthy, describe_unexplained, describe_incomplete};
    return describers[static_cast<std::size_t>(diagnosis.verdict)](diagnosis);
}

void write_budget(render::Document& page, const Diagnosis& diagnosis) {
    page.gap();
    if (const auto& projection = diagnosis.projection) {
        page.paragraph(fmt::format("These times are forecasts for {} ({}), from the job's calls and what the probe "
                                   "measured there. Where it ran, its I/O took {}{}.",
                                   projection->storage.mount, title_of(storage_kind(projection->storage.type)),
                                   format_seconds(projection->measured_io_seconds),
                                   projection->measured_runtime_seconds
                                       ? " of " + format_seconds(*projection->measured_runtime_seconds)
                                       : ""));
    }
    page.paragraph(describe_verdict(diagnosis));
    const double io = diagnosis.job.io_seconds.value_or(0);
    render::Table table{{"Where the I/O time goes", "Time", "Share"}, {}};
    const auto add = [&](std::string label, double seconds) {
        table.rows.push_back({std::move(label), format_seconds(seconds), format_share(seconds / io)});
        table.bars.push_back(seconds / io);
    };
    double rest = 0;
    for (const BudgetLine& line : diagnosis.budget.lines) {
        const std::size_t number = line.is_finding ? number_of(diagnosis, line.cause) : 0;
        if (number > 0 || line.seconds >= io / 100) {
            add((number > 0 ? fmt::format("{}. ", number) : "") + budget_label(diagnosis, line.cause), line.seconds);
        } else {
            rest += line.seconds;
        }
    }
    if (rest >= io / 200 && rest > 0) {
        add("The rest", rest);
    }
    if (!table.rows.empty()) {
        page.table(table);
    }
    if (diagnosis.rest_of_run) {
        write_rest_of_run(page, *diagnosis.rest_of_run, diagnosis.job.runtime_seconds.value_or(0));
    }
    if (!diagnosis.commands.empty()) {
        write_commands(page, diagnosis.commands);
    }
    const auto& main = diagnosis.budget.reference;
    if (main && main->seconds >= io / 10) {
        write_reference(page, *main);
    }
    for (const Reference& reference : diagnosis.references) {
        if (!main || main->seconds < io / 10 || reference.mount != main->mount) {
            write_reference(page, reference);
        }
    }
}

void write_speedup_json(JsonWriter& json, const std::optional<Speedup>& speedup) {
    if (speedup) {
        json.field("expected_speedup", speedup->expected)
            .field("speedup_range", std::vector{speedup->lowest, speedup->highest});
    } else {
        json.key("expected_speedup").null().key("speedup_range").null();
    }
}

void write_budget_json(JsonWriter& json, const TimeBudget& budget) {
    json.key("time_budget").begin_array();
    for (const BudgetLine& line : budget.lines) {
        json.begin_object(JsonWriter::Layout::one_line).field("cause", line.cause).field("seconds", line.seconds);
        json.field("finding", line.is_finding ? std::optional<std::string_view>(line.cause) : std::nullopt)
            .end_object();
    }
    json.end_array().key("reference");
    if (const auto& reference = budget.reference) {
        json.begin_object(JsonWriter::Layout::one_line)
            .field("source", reference_source_names[static_cast<std::size_t>(reference->source)]);
        json.field("mount", render::or_null(reference->mount)).field("kind", name_of(reference->kind));
        json.field("rate", ratio(reference->bytes, reference->reference_seconds));
        json.field("job_rate", ratio(reference->bytes, reference->seconds)).end_object();
    } else {
        json.null();
    }
}

} // namespace iosage::detect
