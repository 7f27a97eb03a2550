#include "diagnose/diagnoser.h"

#include "base/environment.h"
#include "detect/budget/projection.h"
#include "diagnose/call_sites.h"
#include "explore/aggregate/diagnosed_aggregate.h"
#include "explore/explore.h"
#include "explore/hidden_names.h"

namespace iosage::diagnose {
namespace {

void add_times(detect::Diagnosis& diagnosis, detect::JobView& job, JobHistory& history) {
    for (detect::Finding& finding : diagnosis.findings) {
        // The calls show when a library works only if they take much of its time.
        const bool is_shown =
            !job.profile().projection && finding.behaviour.call_seconds >= finding.behaviour.slowest_seconds / 2;
        finding.when = finding.worth_changing && is_shown ? history.when(job, finding) : "";
    }
}

} // namespace

JobReport Diagnoser::diagnose(const Profile& profile, JobHistory history, const DiagnosisOptions& options) const {
    static const advise::JobFolder no_files;
    const advise::JobFolder& folder = options.folder == nullptr ? no_files : *options.folder;
    detect::JobView job = view(profile);
    JobReport report;
    report.diagnosis = judge(job, &folder, options.detector);
    if (options.peers != nullptr) {
        report.peers = options.peers->compare(job, report.diagnosis);
        if (const std::vector<LearnedRate> rates = report.peers->rates; !rates.empty()) {
            job.set_learned_rates(rates);
            report.diagnosis = judge(job, &folder, options.detector);
            // Its findings may have changed.
            report.peers = options.peers->compare(job, report.diagnosis);
        }
        job.set_learned_rates(report.peers->rates);
        std::ranges::copy(report.peers->notes, std::back_inserter(report.diagnosis.warnings));
    }
    if (profile.sampled_run != nullptr) {
        find_call_sites(job, libraries(), report.diagnosis);
    }
    // A prompt takes only the files that the user has named, and a report without names shows no code.
    const advise::JobFolder sources =
        folder.files.empty() && options.public_words == nullptr ? read_sources(report.diagnosis) : advise::JobFolder();
    const advise::JobFolder& edited = sources.files.empty() ? folder : sources;
    report.advice = advisor().advise(job, report.diagnosis, cards(), edited);
    report.job_folder = edited.root;
    add_times(report.diagnosis, job, history);
    std::vector<std::string>& warnings = report.diagnosis.warnings;
    warnings.insert(warnings.end(), folder.notes.begin(), folder.notes.end());
    warnings.insert(warnings.end(), notes().begin(), notes().end());

    std::optional<advise::Anonymiser> anonymiser;
    if (options.public_words != nullptr) {
        anonymiser.emplace(*options.public_words).learn(profile, folder);
        // A job file may name its owner outside any path.
        for (const char* variable : {"USER", "LOGNAME"}) {
            anonymiser->hide_name(environment_variable(variable).value_or(""));
        }
    }
    if (options.llm_advisor != nullptr) {
        const advise::PromptOptions& prompt = options.llm_advisor->options;
        report.llm_advice = advise::ask_for_advice(
            options.llm_advisor->client,
            {job, report.diagnosis, report.advice, cards(), advisor(), folder, prompt,
             anonymiser ? &*anonymiser : nullptr,
             prompt.with_source ? read_excerpts(report.diagnosis) : std::vector<advise::SourceExcerpt>()},
            knowledge());
        std::vector<advise::Recommendation>& from_llm = report.llm_advice->recommendations;
        std::move(from_llm.begin(), from_llm.end(), std::back_inserter(report.advice.recommendations));
        from_llm.clear();
    }
    // The charts show when things happened, which a forecast does not know.
    if (options.with_exploration && !profile.projection) {
        report.pictures = draw_pictures(job, report.diagnosis, history.events());
        explore::Aggregate overview = history.overview();
        explore::attach_diagnosis(overview, job, report.diagnosis);
        explore::Exploration exploration = explore::explore(overview, {.for_page = true}, {}, cards());
        if (anonymiser) {
            hide_names(exploration, *anonymiser);
        }
        report.exploration = std::make_shared<const explore::Exploration>(std::move(exploration));
    }
    if (anonymiser) {
        hide_names(report, folder, *anonymiser);
    }
    return report;
}

JobReport Diagnoser::diagnose(const Profile& profile, const DiagnosisOptions& options) const {
    return diagnose(profile, JobHistory(profile, nullptr), options);
}

JobReport Diagnoser::diagnose(const formats::Source& source, const DiagnosisOptions& options) const {
    if (options.as_on != nullptr) {
        Profile profile = source.read_profile(diagnosed_modules, threads_);
        detect::project_onto(profile, *options.as_on);
        return diagnose(profile, options);
    }
    if (source.trace() == nullptr) {
        const Profile profile = source.read_profile(diagnosed_modules);
        return diagnose(profile, JobHistory(profile, source.darshan_log()), options);
    }
    auto [aggregate, profile] = explore::sum_up_trace(*source.trace(), {}, threads_);
    return diagnose(profile, JobHistory(profile, *source.trace(), std::move(aggregate)), options);
}

JobReport Diagnoser::diagnose(const std::string& path, const DiagnosisOptions& options) const {
    return diagnose(formats::Source::open(path), options);
}

} // namespace iosage::diagnose
