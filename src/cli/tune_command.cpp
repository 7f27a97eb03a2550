#include <fmt/format.h>

#include "advise/job_files.h"
#include "base/files.h"
#include "base/folders.h"
#include "base/hash.h"
#include "base/output_file.h"
#include "base/stop_signals.h"
#include "cli/advice_options.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/measuring.h"
#include "cli/terminal.h"
#include "render/format.h"
#include "support/jobfiles/commands.h"
#include "tune/job_changes.h"
#include "tune/report/report.h"

namespace iosage::cli {
namespace {

struct TuneOptions {
    tune::TuneRequest request;
    AdviceOptions advice;
    bool apply = false;
    MeasureOptions measure;
    Settings settings;
    advise::DetectorKind detector = advise::DetectorKind::model;
};

tune::TuneRequest checked_request(const TuneOptions& options) {
    tune::TuneRequest request = options.request;
    if (request.job.words.empty()) {
        throw usage_error("no command was given", "write: iosage tune -- sh job.sh");
    }
    request.protocol = options.measure.protocol;
    if (const std::size_t fewest = tune::fewest_pairs(request.protocol.confidence); request.protocol.pairs < fewest) {
        throw usage_error("these are too few pairs to show a gain", fmt::format("use --pairs {} or more", fewest));
    }
    if (options.advice.patch == "-") {
        throw usage_error("the patch needs a file here", "name one; with --format json the report holds the patch too");
    }
    request.job.description = jobfiles::shell_line(request.job.words);
    request.consent = parse_consent(options.advice.allow);
    request.finds_files = options.advice.job_files.empty();
    advise::LoadedJobFiles files =
        advise::load_job_files(request.finds_files ? std::vector<std::string>{"."} : options.advice.job_files);
    // A folder without job files can still be traced.
    if (!files.errors.empty() && (!request.finds_files || files.errors[0].kind() != ErrorKind::not_found)) {
        throw Error(files.errors[0]);
    }
    request.folder = std::move(files.folder);
    request.folder.root = request.folder.root.empty() ? "." : request.folder.root;
    // An earlier report, plot or journal must not become part of the experiment.
    std::erase_if(request.folder.files, [](const jobfiles::JobFile& file) {
        return render::is_json_report(file.text) || file.text.starts_with("<svg ") || file.path.ends_with(".jsonl");
    });
    std::vector<std::string> inputs = request.job.words;
    for (const jobfiles::JobFile& file : request.folder.files) {
        inputs.push_back(std::filesystem::path(request.folder.root) / file.path);
    }
    options.measure.check_outputs({options.advice.patch}, inputs);
    return request;
}

std::string experiment_of(const tune::TuneRequest& request, const tune::RunRules& rules) {
    tune::Variant job = request.job;
    for (const jobfiles::JobFile& file : request.folder.files) {
        job.files[file.path] = {file.text};
    }
    return iosage::tune::experiment_of({&job, 1}, rules);
}

void deliver(tune::Tuning tuning, const TuneOptions& options) {
    if (tuning.patch.empty() && path_exists(options.advice.patch)) {
        print_note(fmt::format("there is no patch, so {} is left as it was", options.advice.patch));
    } else if (!options.advice.patch.empty() || !tuning.patch.empty()) {
        const std::string path =
            options.advice.patch.empty()
                ? fmt::format("{}/{}.patch", usable_cache_folder("patches"), sha256(tuning.patch).substr(0, 10))
                : options.advice.patch;
        // It quotes the job files, whoever may read those.
        write_file(path, tuning.patch, private_mode);
        tuning.patch_file = tuning.patch.empty() ? "" : path;
    }
    std::exception_ptr failure;
    try {
        tuning.backups = options.apply ? tune::replace_job_files(tuning.given, tuning.tuned) : tuning.backups;
    } catch (const Error&) {
        // The report still says what was measured, and where the patch is.
        failure = std::current_exception();
    }
    options.measure.output.write(tuning, tune::render_tuning);
    if (!options.measure.plot.empty() && tuning.confirmation) {
        write_file(options.measure.plot, tune::render_pair_plot(*tuning.confirmation));
    } else if (!options.measure.plot.empty()) {
        print_note("no change was kept, so there is no plot");
    }
    if (failure) {
        std::rethrow_exception(failure);
    }
}

ExitStatus tune_main(const TuneOptions& options) {
    tune::TuneRequest request = checked_request(options);
    const Settings settings = resolve_settings(options.settings);
    const diagnose::Diagnoser diagnoser(settings, options.detector);
    std::optional<advise::LlmAdvisor> llm_advisor;
    if (const std::optional<llm::LlmOptions> chosen = options.advice.llm.resolve(settings)) {
        llm_advisor = {diagnoser.llm_client(*chosen), options.advice.llm.prompt};
        request.llm_advisor = &*llm_advisor;
    }
    const StopSignals signals;
    process::FolderCopy copy(request.folder.root, options.measure.copy);
    announce(copy);
    tune::JobRunner runner(options.measure.chosen_rules(options.advice.patch), &copy);
    with_journal(options.measure, experiment_of(request, options.measure.rules), tune::arguments_of(request.job.words),
                 [&](tune::Journal& journal) {
                     tune::Tuning tuning =
                         tune::tune(request, diagnoser, copy, runner, journal, listener_on_terminal());
                     stop_if_asked();
                     deliver(std::move(tuning), options);
                 });
    return ExitStatus::done;
}

} // namespace

Action declare_tune(Command& command) {
    const auto options = std::make_shared<TuneOptions>();
    tune::TuneRequest& request = options->request;
    AdviceOptions& advice = options->advice;
    command.program(request.job.words);
    command.list("--job-files", "PATH", advice.job_files,
                 "Change only these files or folders (default: the working folder)");
    command.repeated("--allow", "WHAT,...", advice.allow, "Also run these changes: B, C, hazard, model, or all");
    command.integer("--max-runs", request.most_runs, 1, 1'000'000, "Run the job at most so often (default: 125)");
    command.option(
        "--max-time", "TIME",
        [&request](const std::string& text) { request.most_seconds = duration_option("--max-time", text); },
        "Plan to be done within this time, such as 2h");
    command.option("--patch", "FILE", output_to(advice.patch), "Write the patch here (default: in the cache)");
    command.flag("--apply", options->apply, "Also change the job files, and keep backups");
    options->measure.protocol = {
        .pairs = tune::most_confirming_pairs, .warmups = 0, .method = tune::Protocol::Method::sequential};
    add_measure_options(command, options->measure);
    add_detector_options(command, options->settings, options->detector);
    add_site_option(command, options->settings);
    add_llm_options(command, advice.llm, options->settings);
    command.examples(R"(  iosage tune -- sh job.sh
  iosage tune --allow B,C --max-time 2h --patch fix.patch -- srun ./sim sim.in
  iosage tune --allow B --check 'python check.py' --apply -- sbatch --wait job.slurm)");
    return [options] { return tune_main(*options); };
}

} // namespace iosage::cli
