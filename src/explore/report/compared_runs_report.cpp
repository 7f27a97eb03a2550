#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "base/units.h"
#include "explore/report/character_report.h"
#include "explore/report/exploration_report.h"
#include "render/render.h"
#include "render/table_writer.h"

namespace iosage::explore {
namespace {

using Layout = JsonWriter::Layout;

struct Aspect {
    std::string_view name;
    std::string_view label;
    bool CallAcrossRuns::* differs;
};
constexpr std::array<Aspect, 3> aspects{{{"counts", "Counts:", &CallAcrossRuns::differs_in_count},
                                         {"mix", "Mix:", &CallAcrossRuns::differs_in_share},
                                         {"timing", "Timing:", &CallAcrossRuns::differs_in_timing}}};

/// The most frequent calls are shown, and so many more of those that differ.
constexpr std::size_t most_calls = 8;
constexpr std::size_t most_runs = 6;

std::string verdict_on(const RunSet& set) {
    if (set.runs.size() == 1) {
        return "one run, so there is nothing to compare";
    }
    return fmt::format("the {} runs {}", set.runs.size(), set.agreement.holds() ? "agree" : "do not agree");
}

render::Table runs_table(const RunSet& set) {
    const bool is_named = set.runs[0].resemblance.has_value();
    render::Table table{{"run", "length", "calls"}, {}};
    if (is_named) {
        table.header.insert(table.header.end(), {"resembles", "distance", "limit"});
    }
    for (const RunSet::Run& run : set.runs) {
        std::vector<std::string> row{run.name, run.runtime_seconds ? format_seconds(*run.runtime_seconds) : "-",
                                     format_count(run.calls)};
        if (const auto& like = run.resemblance) {
            row.insert(row.end(),
                       {like->application().value_or("(none)"), fmt::format("{:.2f}", like->candidates.at(0).distance),
                        fmt::format("{:.2f}", like->limit)});
        }
        table.rows.push_back(std::move(row));
    }
    return table;
}

/// A call on which the runs agree is shown in the one that makes it most, and any other in each run.
render::Table calls_table(const RunSet& set) {
    render::Table table{{"call", "run", "start to end", "when", "calls"}, {}, 4};
    std::size_t seen = 0;
    std::size_t differing = 0;
    for (const CallAcrossRuns& call : set.agreement.calls) {
        const bool differs = std::ranges::any_of(aspects, [&](const Aspect& one) { return call.*one.differs; });
        const bool is_frequent = seen++ < most_calls;
        if (differs && differing++ < most_calls && set.runs.size() <= most_runs) {
            for (std::size_t run = 0; run < call.runs.size(); ++run) {
                const TimeSeries& series = call.runs[run];
                const std::string_view name = set.runs[run].name;
                table.rows.push_back({run == 0 ? call.call : "", std::string(set.name.empty() ? name : base_name(name)),
                                      sparkline(series.counts, true),
                                      series.calls > 0 ? describe(series.rhythm) : "never",
                                      format_count(series.calls)});
            }
        } else if (is_frequent || (differs && differing <= most_calls)) {
            const double least = std::ranges::min_element(call.runs, {}, &TimeSeries::calls)->calls;
            const TimeSeries& most = *std::ranges::max_element(call.runs, {}, &TimeSeries::calls);
            table.rows.push_back({call.call, "all", sparkline(most.counts, true), describe(most.rhythm),
                                  (least < most.calls ? format_count(least) + " to " : "") + format_count(most.calls)});
        }
    }
    return table;
}

void write_page(render::Document& page, const ComparedRuns& compared) {
    page.name = "Repeated runs";
    page.section({"runs"});
    if (!compared.selection.empty()) {
        page.paragraph("Only: " + compared.selection);
    }
    for (const RunSet& set : compared.sets) {
        std::string verdict = verdict_on(set);
        page.heading(set.name.empty() ? verdict.replace(0, 1, 1, static_cast<char>(std::toupper(verdict[0])))
                                      : fmt::format("{}: {}", set.name, verdict));
        for (const Aspect& aspect : std::span(aspects).first(set.runs.size() > 1 ? aspects.size() : 0)) {
            const std::vector<std::string> names = set.agreement.differing(aspect.differs);
            page.labelled_item(aspect.label, names.empty() ? "alike" : "different for " + join(names, ", "));
        }
        for (const RunSet::Run& run : std::views::take(set.runs, most_runs)) {
            if (run.first_node) {
                page.labelled_item(run.name + ':', describe(*run.first_node));
            }
        }
        page.table(runs_table(set));
        page.table(calls_table(set));
    }
    page.gap();
    page.notes(compared.warnings);
}

void write_set(JsonWriter& json, const RunSet& set) {
    json.begin_object().field("name", render::or_null(set.name));
    json.field("agree", set.runs.size() > 1 ? std::optional(set.agreement.holds()) : std::nullopt);
    json.key("differing").begin_object();
    for (const Aspect& aspect : aspects) {
        json.field(aspect.name, set.agreement.differing(aspect.differs));
    }
    json.end_object().key("runs").begin_array();
    for (const RunSet::Run& run : set.runs) {
        json.begin_object().field("name", run.name).field("source", run.source);
        json.field("runtime_seconds", run.runtime_seconds).field("calls", run.calls);
        write_first_node(json.key("first_node"), run.first_node);
        write_resemblance_json(json.key("resemblance"), run.resemblance ? &*run.resemblance : nullptr);
        json.end_object();
    }
    json.end_array().key("calls").begin_array();
    for (const CallAcrossRuns& call : set.agreement.calls) {
        json.begin_object().field("name", call.call).key("by_run").begin_array();
        for (const TimeSeries& series : call.runs) {
            write_series_fields(json.begin_object(Layout::one_line), series);
            json.end_object();
        }
        json.end_array().end_object();
    }
    json.end_array().end_object();
}

void write_json(JsonWriter& json, const ComparedRuns& compared) {
    json.begin_object()
        .field("schema_version", render::schema_version)
        .field("selection", render::or_null(compared.selection));
    json.key("run_sets").begin_array();
    for (const RunSet& set : compared.sets) {
        write_set(json, set);
    }
    json.end_array().field("warnings", compared.warnings).end_object();
}

void append_rows(std::string& out, const RunSet& set, const CallAcrossRuns& call) {
    std::vector<std::string> differs;
    for (const Aspect& aspect : aspects) {
        if (call.*aspect.differs) {
            differs.emplace_back(aspect.name);
        }
    }
    for (std::size_t index = 0; index < set.runs.size(); ++index) {
        const RunSet::Run& run = set.runs[index];
        const Rhythm& rhythm = call.runs[index].rhythm;
        render::append_csv_row(out,
                               {set.name, run.name, run.resemblance ? run.resemblance->application() : std::nullopt,
                                call.call, render::Cell(call.runs[index].calls, 0),
                                rhythm.kind == Rhythm::Kind::unknown ? "" : name_of(rhythm.kind),
                                render::Cell(rhythm.period_seconds, 6), join(differs, " ")});
    }
}

std::string as_csv(const ComparedRuns& compared) {
    std::string out = "run_set,run,resembles,call,calls,timing,period_seconds,differing\n";
    for (const RunSet& set : compared.sets) {
        for (const CallAcrossRuns& call : set.agreement.calls) {
            append_rows(out, set, call);
        }
    }
    return out;
}

} // namespace

std::string render_compared_runs(const ComparedRuns& compared, render::Format format, render::TextStyle style) {
    return format == render::Format::csv ? as_csv(compared)
                                         : render::render(compared, format, style, write_page, write_json);
}

} // namespace iosage::explore
