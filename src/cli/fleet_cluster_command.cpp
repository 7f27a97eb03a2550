#include <fmt/format.h>

#include "base/files.h"
#include "cli/commands.h"
#include "cli/fleet_options.h"
#include "cli/terminal.h"
#include "fleet/report/fleet_report.h"

namespace iosage::cli {
namespace {

struct FleetClusterOptions {
    FleetOptions fleet;
    ClusterOptions cluster;
    std::optional<float> epsilon;
    OutputOptions output;
    Settings settings;
};

ExitStatus fleet_cluster_main(FleetClusterOptions options) {
    const Settings settings = resolve_settings(options.settings);
    protect_inputs(options.output.path, {options.fleet.path()}, settings);
    fleet::ClusteringRequest& request = options.cluster.request;
    request.threads = settings.threads.value_or(0);
    check_writable(options.output.path);
    const fleet::SelectedJobs selected(options.fleet.path(), options.fleet.filter, options.fleet.anonymise, settings);
    OutputFile out(options.output.path);
    fleet::JobTable table =
        fleet::load_job_table(*selected.store, selected.filter, selected.aliases, options.cluster.least_bytes);
    if (table.jobs.empty()) {
        std::string counts;
        for (const fleet::CleaningStep& step : table.cleaning) {
            counts += fmt::format("\n{:>9} {}", format_count(step.jobs), step.kept);
        }
        throw Error(ErrorKind::not_found, options.fleet.path(), "no job is fit for clustering",
                    "lower --min-bytes, or widen the filters. The jobs:" + counts);
    }
    if (table.jobs.size() > request.sample) {
        print_note(fmt::format("clustering a sample of {} of the {} jobs, and assigning the rest",
                               format_count(request.sample), format_count(table.jobs.size())));
    }
    const fleet::Clustering clustering = fleet::cluster_jobs(std::move(table), request);
    if (const render::Format format = options.output.format();
        format == render::Format::csv || format == render::Format::parquet) {
        fleet::write_clustered_jobs(out, format, clustering, options.epsilon);
    } else {
        const fleet::Study study = fleet::study_fleet(clustering, options.epsilon, request);
        out.write(
            fleet::render_study({clustering, study, fleet::cause_titles(selected.cards)}, format, style_for(out)));
    }
    out.commit();
    return ExitStatus::done;
}

} // namespace

Action declare_fleet_cluster(Command& command) {
    const auto options = std::make_shared<FleetClusterOptions>();
    add_fleet_options(command, options->fleet);
    add_cluster_options(command, options->cluster);
    command.number("--epsilon", "DISTANCE", options->epsilon, 1, 1000,
                   "Cut the hierarchy here; less gives more clusters (default: the most stable ones)");
    add_output_options(command, options->output,
                       {render::Format::text, render::Format::json, render::Format::markdown, render::Format::csv,
                        render::Format::parquet});
    add_threads_option(command, options->settings);
    add_knowledge_option(command, options->settings);
    command.examples(R"(  iosage fleet cluster fleet.db
  iosage fleet cluster fleet.db --app 'wrf*' --epsilon 2
  iosage fleet cluster fleet.db -o clusters.csv       each job with its cluster and features)");
    return [options] { return fleet_cluster_main(*options); };
}

} // namespace iosage::cli
