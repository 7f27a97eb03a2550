#include "base/files.h"
#include "cli/commands.h"
#include "cli/fleet_options.h"
#include "cli/terminal.h"
#include "fleet/report/fleet_report.h"

namespace iosage::cli {
namespace {

struct FleetStatsOptions {
    FleetOptions fleet;
    fleet::StatsRequest request;
    bool counts_all = false;
    bool is_cleaned = false;
    OutputOptions output;
    Settings settings;
};

ExitStatus fleet_stats_main(const FleetStatsOptions& options) {
    const Settings settings = resolve_settings(options.settings);
    protect_inputs(options.output.path, {options.fleet.path(), options.fleet.sacct}, settings);
    const render::Format format = options.output.format();
    const bool is_export =
        format == render::Format::csv || format == render::Format::jsonl || format == render::Format::parquet;
    if (is_export && !options.fleet.sacct.empty()) {
        throw usage_error("--sacct adds to the report, and this format exports the jobs",
                          "join them by job_id yourself");
    }
    check_writable(options.output.path);
    const fleet::SelectedJobs selected(options.fleet.path(), options.fleet.filter, options.fleet.anonymise, settings);
    OutputFile out(options.output.path);
    if (is_export) {
        const fleet::JobExport jobs(selected.patterns, selected.aliases);
        const auto writer = render::TableWriter::open(out, format, jobs.columns());
        for (auto rows = selected.filter.select(*selected.store, fleet::job_column_list()); rows.next();) {
            writer->write(render::cells_of(jobs.row(rows.row())));
        }
        writer->finish();
    } else {
        fleet::StatsRequest request = options.request;
        request.keeps_all = options.counts_all || !options.is_cleaned;
        out.write(fleet::render_stats(selected.stats(request, options.fleet.sacct), format, style_for(out)));
    }
    out.commit();
    return ExitStatus::done;
}

} // namespace

Action declare_fleet_stats(Command& command) {
    const auto options = std::make_shared<FleetStatsOptions>();
    fleet::StatsRequest& request = options->request;
    const auto set_period = [&request](const std::string& text) {
        request.period = static_cast<fleet::Period>(choice_option("--by", text, fleet::period_names));
    };
    add_fleet_options(command, options->fleet);
    command.size("--min-bytes", options->fleet.filter.least_bytes, "Only jobs that moved so much");
    add_sacct_option(command, options->fleet);
    command.flag("--all", options->counts_all, "Count every job (the default)");
    command.flag("--clean", options->is_cleaned, "Count only the jobs that pass the cleaning of Gauge's study");
    command.option("--by", "PERIOD", set_period, "day, week or month, for the trend (default: by the span)");
    command.integer("--top", request.top, 1, INT32_MAX, "The length of each ranking (default: 10)");
    add_output_options(command, options->output,
                       {render::Format::text, render::Format::json, render::Format::markdown, render::Format::csv,
                        render::Format::jsonl, render::Format::parquet});
    add_knowledge_option(command, options->settings);
    command.examples(R"(  iosage fleet stats fleet.db
  iosage fleet stats fleet.db --since 2026-01-01 --sacct sacct.txt --top 20
  iosage fleet stats fleet.db --app 'wrf*' -o jobs.parquet       csv, jsonl and parquet export the jobs)");
    return [options] { return fleet_stats_main(*options); };
}

} // namespace iosage::cli
