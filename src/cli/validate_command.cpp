#include <fmt/format.h>

#include <algorithm>

#include "advise/job_files.h"
#include "base/stop_signals.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/measuring.h"
#include "support/jobfiles/commands.h"
#include "tune/job_changes.h"
#include "tune/report/report.h"

namespace iosage::cli {
namespace {

struct ValidateOptions {
    std::string baseline;
    std::string candidate;
    std::string patch;
    std::vector<std::string> words;
    advise::ChangeClass change_class = advise::ChangeClass::same_data;
    std::vector<std::string> fail_on;
    MeasureOptions measure;
};

void check(const ValidateOptions& options) {
    const bool has_commands = !trim(options.baseline).empty() && !trim(options.candidate).empty();
    const bool has_patch = !options.patch.empty() && !options.words.empty();
    if (has_commands ? !options.patch.empty() || !options.words.empty()
                     : !has_patch || !options.baseline.empty() || !options.candidate.empty()) {
        throw usage_error("validate needs two commands, or a patch and one command",
                          "give --baseline 'CMD' --candidate 'CMD', each in quotes, or --patch FILE -- CMD");
    }
    const process::CopyOptions& copy = options.measure.copy;
    if (has_commands && !(copy.parent.empty() && copy.excluded.empty() && copy.linked.empty())) {
        throw usage_error("--work-dir, --exclude and --link concern the copy that --patch makes",
                          "leave them out: two commands run in the working folder");
    }
    const tune::RunRules& rules = options.measure.rules;
    if (has_commands &&
        !(rules.ignored_outputs.empty() && rules.exceptions.disposable.empty() && rules.exceptions.unguarded.empty())) {
        throw usage_error("--ignore-output, --disposable and --unguarded concern the guarded runs that --patch makes",
                          "leave them out: two commands run as they are, and are compared by --check-output");
    }
    if (options.change_class == advise::ChangeClass::other_layout && !options.measure.rules.has_own_check()) {
        throw usage_error("a change of class B writes other bytes, so checksums cannot show that the data is the same",
                          "add --check or --check-same with a command that reads the results");
    }
    for (const std::string& verdict : split_lists(options.fail_on)) {
        if (verdict != name_of(tune::Verdict::slower) && verdict != name_of(tune::Verdict::no_change)) {
            throw bad_value("--fail-on", verdict, "use slower, no_change, or both");
        }
    }
}

tune::Trial trial_of_patch(const ValidateOptions& options, const advise::JobFolder& scripts, process::FolderCopy& copy,
                           const tune::JobRunner& runner) {
    const std::string command = jobfiles::shell_line(options.words);
    tune::Trial trial{.baseline = {options.words, command, tune::overlay_of(scripts, scripts, copy)},
                      .candidate = {options.words, fmt::format("the same with {}", options.patch),
                                    tune::overlay_of_patch(options.patch, copy, runner)}};
    trial.candidate.files.insert(trial.baseline.files.begin(), trial.baseline.files.end());
    return trial;
}

ExitStatus validate_main(const ValidateOptions& options) {
    check(options);
    const MeasureOptions& measure = options.measure;
    const StopSignals signals;
    std::optional<process::FolderCopy> copy;
    tune::Trial trial{.baseline = {tune::shell_words(options.baseline), options.baseline},
                      .candidate = {tune::shell_words(options.candidate), options.candidate}};
    const advise::JobFolder scripts =
        options.patch.empty() ? advise::JobFolder() : advise::load_job_files({"."}).folder;
    if (!options.patch.empty()) {
        announce(copy.emplace(".", measure.copy));
    }
    tune::JobRunner runner(measure.chosen_rules(), copy ? &*copy : nullptr);
    if (copy) {
        trial = trial_of_patch(options, scripts, *copy, runner);
    }
    std::vector<std::string> inputs = tune::arguments_of(trial.baseline.words);
    std::ranges::copy(tune::arguments_of(trial.candidate.words), std::back_inserter(inputs));
    std::ranges::transform(trial.candidate.files, std::back_inserter(inputs),
                           [](const auto& file) { return file.first; });
    inputs.push_back(options.patch);
    measure.check_outputs({}, inputs);
    std::ranges::transform(scripts.files, std::back_inserter(inputs), &jobfiles::JobFile::path);
    std::erase_if(inputs, [&](const std::string& path) { return path == measure.output.path || path == measure.plot; });
    trial.name = "validate";
    trial.change_class = options.change_class;
    tune::Verdict verdict = tune::Verdict::invalid;
    with_journal(measure, tune::experiment_of(std::array{trial.baseline, trial.candidate}, measure.rules), inputs,
                 [&](tune::Journal& journal) {
                     trial.seed = journal.seed();
                     const tune::Validation validation =
                         tune::validate(trial, measure.protocol, runner, journal, listener_on_terminal());
                     verdict = validation.verdict;
                     measure.output.write(validation, tune::render_validation);
                     if (!measure.plot.empty()) {
                         write_file(measure.plot, tune::render_pair_plot(validation));
                     }
                 });
    if (verdict == tune::Verdict::invalid) {
        return ExitStatus::failed;
    }
    const std::vector<std::string> failing = split_lists(options.fail_on);
    return std::count(failing.begin(), failing.end(), name_of(verdict)) > 0 ? ExitStatus::matched : ExitStatus::done;
}

} // namespace

Action declare_validate(Command& command) {
    const auto options = std::make_shared<ValidateOptions>();
    const auto set_class = [&kind = options->change_class](const std::string& text) {
        const auto found =
            advise::class_lettered(text.size() == 1 ? std::string(1, static_cast<char>(std::toupper(text[0]))) : "");
        if (!found) {
            throw bad_value("--class", text, "use A, B or C");
        }
        kind = *found;
    };
    command.program(options->words);
    command.option("--baseline", "COMMAND", options->baseline, "The job as it is, for sh");
    command.option("--candidate", "COMMAND", options->candidate, "The job with the change");
    command.option("--patch", "FILE", options->patch,
                   "Or: run COMMAND in a copy of this folder, without and with this");
    command.option("--class", "A|B|C", set_class, "B: the change alters the layout. C: it gives up data or durability");
    add_measure_options(command, options->measure);
    command.repeated("--fail-on", "VERDICT,...", options->fail_on, "Exit with 3 on a verdict: slower, no_change");
    command.examples(R"(  iosage validate --baseline './sim old.in' --candidate './sim new.in' --check-output out.h5
  iosage validate --patch fix.patch --check-output 'out/*' -- srun ./sim
  iosage validate --patch fix.patch --class B --check-same 'ncdump -v T out.nc' -- sbatch --wait job.slurm

The exit status is 1 if the candidate is invalid.)");
    return [options] { return validate_main(*options); };
}

} // namespace iosage::cli
