#include "cli/diagnose_command.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/files.h"
#include "base/parallel.h"
#include "cli/advice_run.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "detect/budget/projection.h"
#include "diagnose/report/diagnosis_stream.h"
#include "fleet/peers.h"

namespace iosage::cli {
namespace {

std::vector<std::string> checked_conditions(const std::vector<std::string>& lists,
                                            const std::vector<detect::Card>& cards) {
    std::vector<std::string> known = detect::pattern_names(cards);
    known.insert(known.begin(), {"any", "costly", "storage", "unexplained", "incomplete"});
    known.insert(known.end(), detect::measured_finding_ids.begin(), detect::measured_finding_ids.end());
    std::vector<std::string> conditions = split_lists(lists);
    check_choices("--fail-on", conditions, known);
    return conditions;
}

bool matches(const detect::Diagnosis& diagnosis, const std::vector<std::string>& conditions) {
    return std::ranges::any_of(conditions, [&](const std::string& condition) {
        return condition == name_of(diagnosis.verdict) ||
               std::ranges::any_of(diagnosis.findings, [&](const detect::Finding& finding) {
                   return condition == "any" || finding.pattern == condition || finding.id == condition ||
                          (condition == "costly" && finding.worth_changing) ||
                          (condition == "storage" && finding.kind == detect::FindingKind::storage);
               });
    });
}

class DiagnoseRun {
public:
    DiagnoseRun(const DiagnoseOptions& options, const Settings& settings, formats::InputList inputs)
        : threads_(settings.threads.value_or(0)), inputs_(std::move(inputs)), diagnoser_(settings, options.detector),
          conditions_(checked_conditions(options.fail_on, diagnoser_.cards())),
          advice_(options.advice, settings, diagnoser_, options.output), out_(options.output.path),
          stream_(out_, options.output.format(), style_for(out_), inputs_.is_plural && !options.input.merge,
                  diagnoser_.cards()) {
        if (!options.store.empty()) {
            diagnosis_options_.peers = &peers_.emplace(options.store);
        }
        if (!options.as_on.empty()) {
            diagnosis_options_.as_on = &as_on_.emplace(read_storage_profile(options.as_on));
        }
        fail(inputs_.errors);
        fail(advice_.errors());
    }

    void diagnose_each() {
        run_in_order(inputs_.paths.size(), threads_, [&](std::size_t index) -> Completion {
            try {
                return prepare(diagnoser_.diagnose(inputs_.open(index), diagnosis_options_));
            } catch (...) {
                return [this, error = formats::current_input_error(inputs_.paths[index])] {
                    fail({error});
                    progress_.update(++done_, inputs_.paths.size());
                };
            }
        });
    }

    void diagnose_as_one() {
        formats::MergedInputs merged = formats::read_merged(inputs_, diagnosed_modules, threads_);
        fail(merged.errors);
        if (merged.profile) {
            if (as_on_) {
                detect::project_onto(*merged.profile, *as_on_);
            }
            prepare(diagnoser_.diagnose(*merged.profile, diagnosis_options_))();
        }
    }

    ExitStatus finish(bool to_file) {
        progress_.clear();
        // A run that produced nothing must not replace an earlier result.
        if (advice_.replaces_report()) {
            out_.commit();
        } else if (written_ || !to_file) {
            stream_.finish();
        }
        if (job_to_merge_) {
            print_note(
                fmt::format("note: job {} left a log per process; give just its logs with --merge to judge them as one",
                            *job_to_merge_));
        }
        if (failed_) {
            return ExitStatus::failed;
        }
        return matched_ ? ExitStatus::matched : ExitStatus::done;
    }

private:
    Completion prepare(const diagnose::JobReport& report) {
        if (advice_.has_extras()) {
            return [this, report, show = prepare_report(report)] {
                progress_.clear();
                show();
                advice_.finish(report, out_);
            };
        }
        return prepare_report(report);
    }

    Completion prepare_report(const diagnose::JobReport& report) {
        const detect::JobSummary& job = report.diagnosis.job;
        return [this, text = stream_.render(report), matched = matches(report.diagnosis, conditions_),
                lone_process_of = job.processes == 1 ? job.id : std::nullopt] {
            if (lone_process_of && lone_process_of == last_lone_process_of_) {
                job_to_merge_ = lone_process_of;
            }
            last_lone_process_of_ = lone_process_of;
            matched_ = matched_ || matched;
            written_ = true;
            if (!advice_.replaces_report()) {
                stream_.write(text);
            }
            if (on_terminal_) {
                progress_.clear();
                out_.flush();
            }
            progress_.update(++done_, inputs_.paths.size());
        };
    }

    void fail(const std::vector<Error>& errors) {
        progress_.clear();
        std::ranges::for_each(errors, print_error);
        failed_ = failed_ || !errors.empty();
    }

    unsigned threads_;
    formats::InputList inputs_;
    diagnose::Diagnoser diagnoser_;
    std::vector<std::string> conditions_;
    AdviceRun advice_;
    diagnose::DiagnosisOptions diagnosis_options_ = advice_.diagnosis_options();
    std::optional<fleet::PeerFinder> peers_;
    std::optional<StorageProfile> as_on_;
    OutputFile out_;
    bool on_terminal_ = out_.is_terminal();
    diagnose::DiagnosisStream stream_;
    ProgressBar progress_{"log"};
    std::size_t done_ = 0;
    std::optional<std::int64_t> last_lone_process_of_;
    std::optional<std::int64_t> job_to_merge_;
    bool written_ = false;
    bool failed_ = false;
    bool matched_ = false;
};

ExitStatus diagnose_main(DiagnoseOptions options) {
    options.advice.move_logs_to(options.input.paths);
    const Settings settings = resolve_settings(options.settings);
    formats::InputList inputs = options.input.resolve(settings);
    protect_inputs(options.output.path, inputs.paths, settings);
    protect_inputs(options.output.path, {options.store, options.as_on}, settings);
    options.advice.check(inputs.is_plural && !options.input.merge);
    if (options.output.format() == render::Format::html && inputs.paths.size() > 1 && !options.input.merge) {
        throw usage_error(fmt::format("an HTML report is for one job, and {} were given", inputs.paths.size()),
                          "name one, or join a job's processes with --merge");
    }
    return diagnose_inputs(options, settings, std::move(inputs));
}

} // namespace

void check_options(const DiagnoseOptions& options, const Settings& settings) {
    protect_inputs(options.output.path, {}, settings);
    options.advice.check(false);
    const AdviceRun advice(options.advice, settings, diagnose::Diagnoser(settings, options.detector), options.output);
    check_writable(options.output.path);
}

ExitStatus diagnose_inputs(const DiagnoseOptions& options, const Settings& settings, formats::InputList inputs) {
    DiagnoseRun run(options, settings, std::move(inputs));
    if (options.input.merge) {
        run.diagnose_as_one();
    } else {
        run.diagnose_each();
    }
    return run.finish(!options.output.path.empty());
}

Action declare_diagnose(Command& command) {
    const auto options = std::make_shared<DiagnoseOptions>();
    add_input_options(command, options->input, options->settings);
    add_output_options(command, options->output,
                       {render::Format::text, render::Format::json, render::Format::jsonl, render::Format::csv,
                        render::Format::markdown, render::Format::html});
    command.repeated("--fail-on", "WHAT,...", options->fail_on,
                     "Exit with status 3 on a finding or verdict: any, costly, storage, unexplained, incomplete, or a "
                     "finding's name");
    command.option("--as-on", "PROFILE", options->as_on,
                   "Forecast the times on the storage that iosage probe saved there");
    command.option("--store", "FILE", options->store, "Compare the job with its peers in this fleet store");
    add_advice_options(command, options->advice, options->settings);
    add_detector_options(command, options->settings, options->detector);
    add_threads_option(command, options->settings);
    command.examples(R"(  iosage job.darshan
  iosage job.darshan --job-files namelist.input job.slurm     name the lines to change
  iosage job.darshan --job-files . --patch fix.patch          then: patch -p1 < fix.patch
  iosage job.darshan --job-files . --llm                      also ask a language model
  iosage job.darshan -o report.html       one page with charts, to open or mail
  iosage --last
  iosage --job 3116902 --merge            a job that left one log per process
  iosage logs/ -o jobs.csv                a row for each log below a folder
  iosage job.darshan --fail-on costly     exit with 3 if something is worth changing
  darshan-parser job.darshan | iosage -)");
    return [options] { return diagnose_main(*options); };
}

} // namespace iosage::cli
