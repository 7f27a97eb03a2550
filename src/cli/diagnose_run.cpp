#include "cli/diagnose_run.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/files.h"
#include "base/parallel.h"
#include "cli/advice_run.h"
#include "cli/terminal.h"
#include "diagnose/report/diagnosis_stream.h"
#include "fleet/peers.h"

namespace iosage::cli {
namespace {

std::vector<std::string> checked_conditions(const std::vector<std::string>& lists,
                                            const std::vector<detect::Card>& cards) {
    std::vector<std::string> known = detect::pattern_names(cards);
    known.insert(known.begin(), {"any", "costly", "storage"});
    std::vector<std::string> conditions = split_lists(lists);
    check_choices("--fail-on", conditions, known);
    return conditions;
}

bool matches(const detect::Diagnosis& diagnosis, const std::vector<std::string>& conditions) {
    return std::any_of(conditions.begin(), conditions.end(), [&](const std::string& condition) {
        return std::any_of(diagnosis.findings.begin(), diagnosis.findings.end(), [&](const detect::Finding& finding) {
            return condition == "any" || finding.pattern == condition ||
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
        std::for_each(inputs_.errors.begin(), inputs_.errors.end(), [&](const Error& error) { fail(error); });
        std::for_each(advice_.errors().begin(), advice_.errors().end(), [&](const Error& error) { fail(error); });
    }

    void diagnose_each() {
        run_in_order(inputs_.paths.size(), threads_, [&](std::size_t index) -> Completion {
            try {
                return prepare(diagnoser_.diagnose(inputs_.open(index), diagnosis_options_));
            } catch (...) {
                return [this, error = formats::current_input_error(inputs_.paths[index])] {
                    fail(error);
                    progress_.update(++done_, inputs_.paths.size());
                };
            }
        });
    }

    void diagnose_as_one() {
        const formats::MergedInputs merged = formats::read_merged(inputs_, diagnosed_modules, threads_);
        std::for_each(merged.errors.begin(), merged.errors.end(), [&](const Error& error) { fail(error); });
        if (merged.profile) {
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

    void fail(const Error& error) {
        progress_.clear();
        print_error(error);
        failed_ = true;
    }

    unsigned threads_;
    formats::InputList inputs_;
    diagnose::Diagnoser diagnoser_;
    std::vector<std::string> conditions_;
    AdviceRun advice_;
    diagnose::DiagnosisOptions diagnosis_options_ = advice_.diagnosis_options();
    std::optional<fleet::PeerFinder> peers_;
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

} // namespace iosage::cli
