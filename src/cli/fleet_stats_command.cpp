#include <fmt/format.h>

#include "base/files.h"
#include "base/input_file.h"
#include "cli/commands.h"
#include "cli/fleet_options.h"
#include "cli/size_option.h"
#include "cli/terminal.h"
#include "fleet/report/fleet_report.h"
#include "fleet/report/fleet_rows.h"
#include "fleet/scan/fleet_input.h"

namespace iosage::cli {
namespace {

struct FleetStatsOptions {
    FleetOptions fleet;
    fleet::StatsRequest request;
    OutputOptions output;
    Settings settings;
};

ExitStatus fleet_stats_main(const FleetStatsOptions& options) {
    const Settings settings = resolve_settings(options.settings);
    const std::vector<std::string> patterns = stored_pattern_names(settings);
    check_filter(options.fleet.filter, patterns);
    protect_inputs(options.output.path, {options.fleet.path(), options.fleet.sacct}, settings);
    const render::Format format = options.output.format();
    const bool is_export =
        format == render::Format::csv || format == render::Format::jsonl || format == render::Format::parquet;
    if (is_export && !options.fleet.sacct.empty()) {
        throw usage_error("--sacct adds to the report, and this format exports the jobs",
                          "join them by job_id yourself");
    }
    check_writable(options.output.path);
    const auto store = fleet::open_fleet(options.fleet.path());
    const fleet::Aliases aliases = options.fleet.anonymise ? fleet::Aliases(*store) : fleet::Aliases();
    OutputFile out(options.output.path);
    if (is_export) {
        const fleet::JobExport jobs(patterns, aliases);
        const auto writer = render::RowWriter::open(out, format, jobs.columns());
        for (auto rows = options.fleet.filter.select(*store, fleet::job_column_list()); rows.next();) {
            writer->write(jobs.row(rows.row()));
        }
        writer->finish();
    } else {
        fleet::StatsRequest request = options.request;
        request.filter = options.fleet.filter;
        std::optional<fleet::Accounting> accounting;
        if (const std::string& path = options.fleet.sacct; !path.empty()) {
            request.accounting = &accounting.emplace(fleet::read_sacct(read_file(path), path));
        }
        out.write(fleet::render_stats(fleet::compute_stats(*store, request, aliases), format, style_for(out)));
    }
    out.commit();
    return ExitStatus::done;
}

} // namespace

Action declare_fleet_stats(Command& command) {
    const auto options = std::make_shared<FleetStatsOptions>();
    fleet::StatsRequest& request = options->request;
    const auto set_period = [&request](const std::string& text) {
        if (text != "day" && text != "week" && text != "month") {
            throw usage_error(fmt::format("--by cannot be \"{}\"", text), "use day, week or month");
        }
        request.period =
            text == "day" ? fleet::Period::day : (text == "week" ? fleet::Period::week : fleet::Period::month);
    };
    add_fleet_options(command, options->fleet);
    command.option(
        "--min-bytes", "SIZE",
        [&filter = options->fleet.filter](const std::string& text) {
            filter.least_bytes = size_option("--min-bytes", text);
        },
        "Only jobs that moved so much");
    add_sacct_option(command, options->fleet);
    command.flag("--all", request.keeps_all, "Count the jobs that the cleaning drops, too");
    command.option("--by", "PERIOD", set_period, "day, week or month, for the trend (default: by the span)");
    command.option(
        "--top", "N",
        [&request](const std::string& text) {
            request.top = static_cast<std::size_t>(integer_option("--top", text, 1, INT32_MAX));
        },
        "The length of each ranking (default: 10)");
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
