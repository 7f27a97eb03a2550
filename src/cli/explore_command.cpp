#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "base/output_file.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/terminal.h"
#include "explore/aggregate/team_aggregate.h"
#include "explore/explorer.h"
#include "explore/options.h"
#include "explore/report/exploration_report.h"

namespace iosage::cli {
namespace {

struct ExploreCommandOptions : explore::ExploreOptions {
    InputOptions input;
    OutputOptions output;
    Settings settings;
};

/// Ranks work together only if this is the same for all.
std::string purpose_of(const ExploreCommandOptions& options) {
    const explore::ExploreRequest& request = options.request;
    const InputOptions& input = options.input;
    // One relative path names different traces in different folders.
    std::vector<std::string> places;
    for (const std::string& path : input.paths) {
        std::error_code ignored;
        places.push_back(std::filesystem::absolute(path, ignored));
    }
    const auto number = [](const auto& choice) { return choice ? static_cast<std::int64_t>(*choice) : -1; };
    return fmt::format("explore {}",
                       std::tuple(input.paths, places, input.job_id.value_or(""), input.last, input.merge,
                                  options.output.path, number(options.output.requested),
                                  options.settings.log_dir.value_or(""), options.settings.knowledge.value_or(""),
                                  options.views, options.within, options.conditions, options.groups,
                                  number(options.top), options.no_cache, number(request.query.layer),
                                  number(request.binning.width), request.binning.whole_calls, request.rule_files,
                                  request.only_counters, request.anonymise, request.like));
}

/// Refuses what the answer would have no place for.
void check_question(const ExploreCommandOptions& options, bool compares_runs) {
    const render::Format format = options.output.format();
    if (compares_runs && (format == render::Format::sqlite || !options.views.empty())) {
        throw usage_error(fmt::format("several runs are compared, and that has no {}",
                                      options.views.empty() ? "form as a database" : "views"),
                          options.views.empty() ? "use --format csv or json, or name one run"
                                                : "leave --view out, or name one run");
    }
    if (!compares_runs && !options.request.like.empty() &&
        (format == render::Format::csv || format == render::Format::sqlite)) {
        throw usage_error("the tables of the views have no place for the answer to --like", "use --format json");
    }
}

ExitStatus explore_main(const ExploreCommandOptions& options) {
    // Before anything can fail, so that only the leader reports it.
    const std::unique_ptr<mpi::Team> team = mpi::Team::join(purpose_of(options));
    if (team && !team->is_leader()) {
        explore::serve_aggregation(*team);
        return ExitStatus::done;
    }
    const render::Format format = options.output.format();
    explore::ExploreRequest request = request_of(options, format);
    request.team = team.get();
    Settings settings = resolve_settings(options.settings);
    if (team && !options.settings.threads) {
        settings.threads = mpi::threads_per_rank();
    }
    request.query.threads = settings.threads.value_or(0);
    const formats::InputList inputs = options.input.resolve(settings);
    protect_inputs(options.output.path, inputs.paths, settings);
    protect_inputs(options.output.path, request.rule_files, settings);
    OutputFile out(options.output.path, format == render::Format::sqlite ? private_mode : DEFFILEMODE);
    if (format == render::Format::sqlite && out.is_terminal()) {
        throw usage_error("a database cannot be shown on a terminal", "add -o FILE");
    }
    std::vector<Error> errors = inputs.errors;
    if (!inputs.paths.empty()) {
        const bool compares_runs = !options.input.merge && explore::are_several_runs(inputs);
        check_question(options, compares_runs);
        // Open MPI gives its ranks a terminal even when its own output goes to a file.
        const render::TextStyle style = team ? render::TextStyle() : style_for(out);
        const auto write = [&](const std::string& answer, const std::string& source,
                               const std::vector<std::string>& warnings) {
            out.write(answer);
            out.commit();
            // CSV has no place for warnings, so they go to standard error.
            if (format == render::Format::csv) {
                print_warnings(source, warnings);
            }
        };
        if (compares_runs) {
            const bool is_each_named = inputs.paths == options.input.paths;
            const explore::ComparedRuns compared =
                explore::explore_runs(inputs, is_each_named, request, settings, errors);
            write(explore::render_compared_runs(compared, format, style), "the runs", compared.warnings);
        } else {
            explore::Exploration exploration = explore::explore_job(inputs, request, settings, errors);
            const std::string source = exploration.workload.source;
            const std::vector<std::string> warnings = exploration.warnings;
            write(render_as_requested(options, std::move(exploration), format, style), source, warnings);
        }
    }
    std::ranges::for_each(errors, print_error);
    return errors.empty() ? ExitStatus::done : ExitStatus::failed;
}

} // namespace

Action declare_explore(Command& command) {
    const auto options = std::make_shared<ExploreCommandOptions>();
    explore::ExploreRequest& request = options->request;
    add_input_options(command, options->input, options->settings);
    add_output_options(command, options->output,
                       {render::Format::text, render::Format::json, render::Format::csv, render::Format::sqlite,
                        render::Format::markdown, render::Format::html});
    command.repeated("--view", "NAME,...", options->views,
                     "file, process, time, family, folder, node, application, thread, layer, call, a grouping, or all");
    command.integer("--top", options->top, 0, INT32_MAX,
                    "Rows per view; 0 for all (default: a few in text, all in other formats)");
    command.repeated("--in", "VIEW=SUBJECT", options->within,
                     "Drill down: only the calls of this file, process, period, ...");
    command.repeated("--where", "CONDITION", options->conditions, "Only the calls for which this holds");
    command.option(
        "--layer", "NAME", [&request](const std::string& name) { request.query.layer = explore::layer_named(name); },
        "posix, stdio, mpiio, hdf5, ... (default: posix and stdio together)");
    command.repeated("--group", "NAME=CONDITION", options->groups, "Add a subject to the view \"group\"");
    command.option("--like", "FOLDER", request.like,
                   "Name the application that it resembles, among runs in FOLDER/APPLICATION/CASE/NUMBER");
    command.repeated("--rules", "FILE", request.rule_files, "More rules and groupings");
    command.option(
        "--bin", "TIME", [&request](const std::string& text) { request.binning.width = explore::bin_width(text); },
        "The length of a period (default: by the run's length)");
    command.flag("--whole-calls", request.binning.whole_calls,
                 "Count each call in the period of its middle, as WisIO does");
    command.flag("--counters", request.only_counters, "Use a log's counters even if it has DXT");
    command.flag("--no-cache", options->no_cache, "Neither use nor keep the sums of an earlier question");
    add_anonymise_option(command, request.anonymise);
    add_knowledge_option(command, options->settings);
    add_threads_option(command, options->settings);
    command.examples(R"(  iosage explore trace/                                   findings, phases, and the main views
  iosage explore trace/ --view family,node
  iosage explore trace/ --in process=3 --in time=120      what rank 3 did around 120 s
  iosage explore trace/ --where "file ~ '*.h5' and small"
  iosage explore results/gromacs/water                    whether repeated runs agree
  iosage explore trace/ --like results/                   which application it resembles
  iosage explore job.darshan -o report.html)");
    return [options] { return explore_main(*options); };
}

} // namespace iosage::cli
