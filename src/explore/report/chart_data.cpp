#include <ranges>

#include "explore/character/character.h"
#include "explore/report/character_report.h"
#include "explore/report/html_report.h"
#include "render/html/encoding.h"

namespace iosage::explore {
namespace {

std::string label(std::string_view name) {
    constexpr std::size_t longest_label = 80;
    return html::shortened(name, longest_label);
}

void write_work(JsonWriter& json, std::string_view name, const Work& work, bool is_known = true) {
    json.key(name);
    if (is_known) {
        json.begin_object().field("calls", work.calls).field("bytes", work.bytes);
        json.field("seconds", work.seconds).end_object();
    } else {
        json.null();
    }
}

void write_workload(JsonWriter& json, const Workload& workload) {
    const Totals& totals = workload.totals;
    json.key("workload").begin_object().field("runtime", workload.runtime_seconds);
    json.field("slowest", totals.slowest_seconds).field("files", totals.files);
    json.field("sharedFiles", workload.shared_files).field("isTimed", workload.knows_durations);
    write_work(json, "reads", totals.reads);
    write_work(json, "writes", totals.writes);
    // Counters have the time of syncs within that of the writes.
    write_work(json, "syncs", totals.syncs, workload.knows_metadata && workload.events);
    json.field("calls", totals.calls());
    write_work(json, "metadata", totals.metadata, workload.knows_metadata);
    write_work(json, "random", totals.random, workload.knows_order);
    json.field("readSizes", std::vector(workload.read_sizes.begin(), workload.read_sizes.end()));
    json.field("writeSizes", std::vector(workload.write_sizes.begin(), workload.write_sizes.end())).end_object();
}

void write_overlap(JsonWriter& json, const std::optional<Overlap>& overlap) {
    json.key("overlap");
    if (!overlap) {
        json.null();
        return;
    }
    json.begin_object().field("compute", overlap->compute_seconds).field("io", overlap->io_seconds);
    json.field("unoverlapped", overlap->unoverlapped_seconds);
    json.field("slowestUnoverlapped", overlap->slowest_unoverlapped_seconds).end_object();
}

void write_heat(JsonWriter& json, const HeatGrid& heat) {
    json.key("heat");
    if (heat.rows.empty() || heat.bins == 0) {
        json.null();
        return;
    }
    json.begin_object().field("binSeconds", heat.bin_seconds).field("bins", heat.bins).key("rows").begin_array();
    for (const std::string& row : heat.rows) {
        json.value(label(row));
    }
    json.end_array().field("read", html::packed(heat.bytes_read)).field("written", html::packed(heat.bytes_written));
    json.field("seconds", heat.seconds.empty() ? std::nullopt : std::optional(html::packed(heat.seconds))).end_object();
}

void write_phases(JsonWriter& json, const Phases& phases) {
    // More than the heatmap has room to tell apart.
    constexpr std::size_t most_phases = 512;
    json.key("phases").begin_object().field("count", phases.list.size()).field("period", phases.period_seconds);
    json.key("list").begin_array();
    for (const Phase& phase : std::views::take(phases.list, most_phases)) {
        json.begin_object().field("start", static_cast<float>(phase.start)).field("end", static_cast<float>(phase.end));
        json.field("read", phase.bytes_read).field("written", phase.bytes_written);
        json.field("processes", phase.processes).end_object();
    }
    json.end_array().key("stragglers").begin_array();
    for (const Straggler& straggler : phases.stragglers) {
        json.begin_object().field("name", label(straggler.process)).field("phases", straggler.phases);
        json.field("late", straggler.late_seconds).end_object();
    }
    json.end_array().end_object();
}

void write_resources(JsonWriter& json, const std::vector<ResourceUse>& resources) {
    constexpr std::array units{"share", "bytes", "bytes_per_second", "per_second"};
    json.key("resources").begin_array();
    for (const ResourceUse& use : resources) {
        json.begin_object().field("name", use.name).field("unit", units.at(static_cast<std::size_t>(use.unit)));
        json.field("mean", std::vector<float>(use.mean.begin(), use.mean.end()));
        json.field("most", std::vector<float>(use.most.begin(), use.most.end())).end_object();
    }
    json.end_array();
}

void write_series(JsonWriter& json, const TimeSeries& series) {
    json.field("total", series.calls).field("counts", html::packed(series.counts));
    json.field("when", series.calls > 0 ? describe(series.rhythm) : "");
}

void write_calls(JsonWriter& json, const Characterisation* character) {
    constexpr std::size_t most_calls = 20;
    json.key("calls");
    if (character == nullptr || character->calls.empty()) {
        json.null();
        return;
    }
    json.begin_object().field("binSeconds", character->bin_seconds).field("bins", character->bins);
    json.field("count", character->call_count);
    json.field("firstNode", character->first_node ? html::shortened(describe(*character->first_node), 1024) : "");
    json.key("nodes").begin_array();
    for (const NodeGroup& group : character->nodes) {
        json.begin_object().field("name", label(name_of(group))).field("nodes", group.nodes).end_object();
    }
    json.end_array().key("list").begin_array();
    for (const CallSeries& call : std::views::take(character->calls, most_calls)) {
        write_series(json.begin_object().field("name", label(call.call)), call.whole);
        json.key("byNode").begin_array();
        for (const TimeSeries& series : call.by_node) {
            write_series(json.begin_object(), series);
            json.end_object();
        }
        json.end_array().end_object();
    }
    json.end_array().end_object();
}

} // namespace

void write_chart_data(JsonWriter& json, const Exploration& exploration) {
    write_workload(json, exploration.workload);
    write_overlap(json, exploration.workload.overlap);
    write_heat(json, exploration.charts.heat);
    write_phases(json, exploration.phases);
    write_calls(json, exploration.character.get());
    write_resources(json, exploration.charts.resources);
    json.key("balance").begin_array();
    for (const BalanceBar& bar : exploration.charts.balance) {
        json.begin_object().field("name", label(bar.name)).field("seconds", bar.seconds).field("bytes", bar.bytes);
        json.field("mostSeconds", bar.most_seconds).field("mostBytes", bar.most_bytes).end_object();
    }
    json.end_array().key("targets").begin_array();
    for (const TargetLoad& load : exploration.charts.targets) {
        json.begin_object().field("target", load.target).field("files", load.files).field("bytes", load.bytes);
        json.field("seconds", load.seconds).end_object();
    }
    json.end_array();
}

} // namespace iosage::explore
