#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "app/explorer.h"
#include "app/team_aggregate.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/terminal.h"
#include "report/compared_runs_report.h"
#include "report/exploration_report.h"

namespace iosage::cli {
namespace {

constexpr std::size_t rows_in_overview = 5;
constexpr std::size_t rows_in_chosen_view = 20;

struct Options {
    InputOptions input;
    OutputOptions output;
    Settings settings;
    ExploreRequest request;
    std::vector<std::string> views;
    std::vector<std::string> within;
    std::vector<std::string> conditions;
    std::vector<std::string> groups;
    std::optional<std::size_t> top;
    bool no_cache = false;
};

std::pair<std::string, std::string> split_pair(std::string_view option, const std::string& text,
                                               std::string_view example) {
    const std::size_t sign = text.find('=');
    if (sign == std::string::npos || sign == 0) {
        throw usage_error(fmt::format("{} cannot be \"{}\"", option, text),
                          fmt::format("write, say, {} {}", option, example));
    }
    return {std::string(trim(text.substr(0, sign))), text.substr(sign + 1)};
}

EventLayer layer_named(const std::string& name) {
    std::string plain = lower_case(name);
    std::erase(plain, '-');
    const auto* const found = std::find(event_layer_names.begin(), event_layer_names.end(), plain);
    if (found == event_layer_names.end()) {
        throw usage_error(fmt::format("--layer cannot be \"{}\"", name),
                          "use one of " +
                              join(std::vector<std::string>(event_layer_names.begin(), event_layer_names.end()), ", "));
    }
    return static_cast<EventLayer>(found - event_layer_names.begin());
}

ExploreRequest request_of(const Options& options, Format format) {
    ExploreRequest request = options.request;
    Query& query = request.query;
    request.use_cache = !options.no_cache;
    query.for_page = format == Format::html;
    for (const std::string& view : query.for_page ? std::vector<std::string>() : split_lists(options.views)) {
        if (view != "all" && std::count(query.views.begin(), query.views.end(), view) == 0) {
            query.views.push_back(view);
        }
    }
    for (const std::string& text : options.within) {
        query.within.push_back(split_pair("--in", text, "process=3"));
    }
    for (const std::string& condition : options.conditions) {
        query.filters.emplace_back(condition, "--where");
    }
    for (const std::string& text : options.groups) {
        const auto [name, condition] = split_pair("--group", text, "\"input=file ~ '*.h5'\"");
        request.grouping.groups.emplace_back(name, CallFilter(condition, "--group"));
    }
    const bool is_to_read = format == Format::text || format == Format::markdown;
    const std::size_t usual =
        options.views.size() == 1 && query.views.size() == 1 ? rows_in_chosen_view : rows_in_overview;
    query.only_main_views = is_to_read && options.views.empty();
    query.most_subjects = options.top == 0U ? SIZE_MAX : options.top.value_or(is_to_read ? usual : SIZE_MAX);
    return request;
}

/// Without those that a drill-down has fixed, unless they were asked for.
std::vector<std::string> views_to_show(const Options& options, const ExploreRequest& request,
                                       const Exploration& exploration) {
    std::vector<std::string> names;
    for (const View& view : exploration.views) {
        const auto& within = request.query.within;
        const bool is_fixed =
            view.subject_count == 1 &&
            std::any_of(within.begin(), within.end(), [&](const auto& entry) { return entry.first == view.name; });
        if (!options.views.empty() || !is_fixed) {
            names.push_back(view.name);
        }
    }
    return names;
}

/// Ranks work together only if this is the same for all.
std::string purpose_of(const Options& options) {
    const ExploreRequest& request = options.request;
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

struct Answer {
    std::string output;
    std::string source;
    std::vector<std::string> warnings;
};

Answer answer_for_job(const Options& options, const ExploreRequest& request, Exploration exploration, TextStyle style) {
    const Format format = options.output.format();
    const std::vector<std::string>& views = request.query.views;
    if ((format == Format::text || format == Format::markdown) && !views.empty() &&
        std::ranges::count(views, "call") == 0) {
        exploration.character.reset();
    }
    return {render_exploration(exploration, format, style, views_to_show(options, request, exploration)),
            exploration.workload.source, exploration.warnings};
}

/// Refuses what the answer would have no place for.
void check_question(const Options& options, bool compares_runs) {
    const Format format = options.output.format();
    if (compares_runs && (format == Format::sqlite || !options.views.empty())) {
        throw usage_error(fmt::format("several runs are compared, and that has no {}",
                                      options.views.empty() ? "form as a database" : "views"),
                          options.views.empty() ? "use --format csv or json, or name one run"
                                                : "leave --view out, or name one run");
    }
    if (!compares_runs && !options.request.like.empty() && (format == Format::csv || format == Format::sqlite)) {
        throw usage_error("the tables of the views have no place for the answer to --like", "use --format json");
    }
}

ExitStatus run(const Options& options) {
    // Before anything can fail, so that only the leader reports it.
    const std::unique_ptr<ranks::Team> team = ranks::Team::join(purpose_of(options));
    if (team && !team->is_leader()) {
        serve_aggregation(*team);
        return ExitStatus::done;
    }
    const Format format = options.output.format();
    ExploreRequest request = request_of(options, format);
    request.team = team.get();
    Settings settings = resolve_settings(options.settings);
    if (team && !options.settings.threads) {
        settings.threads = ranks::threads_per_rank();
    }
    request.query.threads = settings.threads.value_or(0);
    const InputList inputs = options.input.resolve(settings);
    protect_inputs(options.output.path, inputs.paths, settings);
    protect_inputs(options.output.path, request.rule_files, settings);
    OutputFile out(options.output.path);
    if (format == Format::sqlite && out.is_terminal()) {
        throw usage_error("a database cannot be shown on a terminal", "add -o FILE");
    }
    std::vector<Error> errors = inputs.errors;
    if (!inputs.paths.empty()) {
        const bool compares_runs = !options.input.merge && are_several_runs(inputs);
        check_question(options, compares_runs);
        // Open MPI gives its ranks a terminal even when its own output goes to a file.
        const TextStyle style = team ? TextStyle() : style_for(out);
        Answer answer;
        if (compares_runs) {
            const bool is_each_named = inputs.paths == options.input.paths;
            const ComparedRuns compared = explore_runs(inputs, is_each_named, request, settings, errors);
            answer = {render_compared_runs(compared, format, style), "the runs", compared.warnings};
        } else {
            answer = answer_for_job(options, request, explore_job(inputs, request, settings, errors), style);
        }
        out.write(answer.output);
        out.commit();
        // A table has no place for them.
        for (const std::string& warning : format == Format::csv ? answer.warnings : std::vector<std::string>()) {
            print_warning(answer.source, warning);
        }
    }
    std::for_each(errors.begin(), errors.end(), print_error);
    return errors.empty() ? ExitStatus::done : ExitStatus::failed;
}

} // namespace

Action declare_explore(Command& command) {
    const auto options = std::make_shared<Options>();
    ExploreRequest& request = options->request;
    add_input_options(command, options->input, options->settings);
    add_output_options(command, options->output,
                       {Format::text, Format::json, Format::csv, Format::sqlite, Format::markdown, Format::html});
    command.repeated("--view", "NAME,...", options->views,
                     "file, process, time, family, folder, node, application, thread, layer, call, a grouping, or all");
    command.option(
        "--top", "N",
        [&top = options->top](const std::string& text) { top = integer_option("--top", text, 0, INT32_MAX); },
        "Rows per view; 0 for all (default: a few in text, all in other formats)");
    command.repeated("--in", "VIEW=SUBJECT", options->within,
                     "Drill down: only the calls of this file, process, period, ...");
    command.repeated("--where", "CONDITION", options->conditions, "Only the calls for which this holds");
    command.option(
        "--layer", "NAME", [&request](const std::string& name) { request.query.layer = layer_named(name); },
        "posix, stdio, mpiio, hdf5, ... (default: posix and stdio together)");
    command.repeated("--group", "NAME=CONDITION", options->groups, "Add a subject to the view \"group\"");
    command.option(
        "--like", "FOLDER", [&request](const std::string& folder) { request.like = folder; },
        "Name the application that it resembles, among runs in FOLDER/APPLICATION/CASE/NUMBER");
    command.repeated("--rules", "FILE", request.rule_files, "More rules and groupings");
    command.option(
        "--bin", "SECONDS",
        [&request](const std::string& text) {
            request.binning.width = std::llround(number_option("--bin", text, 1e-6, 86400) * 1e9);
        },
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
    return [options] { return run(*options); };
}

} // namespace iosage::cli
