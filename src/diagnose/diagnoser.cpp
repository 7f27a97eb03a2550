#include "diagnose/diagnoser.h"

#include <fmt/format.h>

#include "advise/remedy_file.h"
#include "base/environment.h"
#include "base/folders.h"
#include "base/hash.h"
#include "base/input_file.h"
#include "core/summarise/profile_builder.h"
#include "diagnose/call_sites.h"
#include "explore/aggregate/aggregate_builder.h"
#include "explore/explore.h"
#include "explore/hidden_names.h"

namespace iosage::diagnose {

advise::Site load_site(const Settings& settings) {
    return settings.site ? advise::read_site(parse_toml(read_file(*settings.site), *settings.site),
                                             std::string(folder_of_path(*settings.site)))
                         : advise::Site();
}

detect::DetectorModel load_model(const Settings& settings, const KnowledgeFiles& knowledge) {
    if (settings.model) {
        return detect::model_from_json(read_file(*settings.model), *settings.model);
    }
    const KnowledgeFile file = knowledge.find("model.json").value_or(KnowledgeFile());
    return detect::model_from_json(file.content, file.source);
}

Diagnoser::Diagnoser(const Settings& settings, DetectorKind kind)
    : knowledge_(settings.knowledge.value_or("")), cards_(detect::load_cards(knowledge_)),
      detector_(kind == DetectorKind::rules ? detect::Detector::from_rules()
                                            : detect::Detector(load_model(settings, knowledge_))),
      threshold_(settings.threshold.value_or(detect::default_threshold)), threads_(settings.threads.value_or(0)),
      advisor_(knowledge_, load_site(settings)) {
    for (const std::string& path : files_in(storage_profile_folder())) {
        try {
            probed_.push_back(read_storage_profile(path));
        } catch (const Error& error) {
            // A file that the user never named must not stop every diagnosis.
            notes_.push_back(fmt::format("the storage profile {} is not used: {}", path, error.cause()));
        }
    }
    if (settings.knowledge) {
        // A fault in a user's remedies is reported once and now, not for each log that needs them.
        static_cast<void>(advisor_.stacks());
    }
    if (detector_.model() == nullptr) {
        return;
    }
    for (const detect::PatternClassifier& pattern : detector_.model()->patterns) {
        if (pattern.name != detect::healthy_label && detect::find_card(cards_, pattern.name) == nullptr) {
            throw Error(
                ErrorKind::not_found, settings.model.value_or("the model"),
                fmt::format("the pattern {} has no card", pattern.name),
                fmt::format("write patterns/{}.toml in a folder, and name that with --knowledge", pattern.name));
        }
    }
}

detect::Diagnosis Diagnoser::judge(detect::JobView& job) const {
    static const advise::JobFolder no_files;
    return detect::diagnose(job, detector_, cards_, threshold_, advisor_.design_marker(job, no_files));
}

std::string Diagnoser::model_id() const {
    constexpr std::size_t digits = 10;
    const std::string model = detector_.model() == nullptr ? "" : detect::model_to_json(*detector_.model());
    return fmt::format("{}-{}", detector_.name(), sha256(fmt::format("{} {}", threshold_, model)).substr(0, digits));
}

JobReport Diagnoser::diagnose(const Profile& profile, JobHistory history, const DiagnosisOptions& options) const {
    static const advise::JobFolder no_files;
    const advise::JobFolder& folder = options.folder == nullptr ? no_files : *options.folder;
    detect::JobView job(profile, known_storage());
    JobReport report;
    const auto judge = [&] {
        return detect::diagnose(job, options.detector == nullptr ? detector_ : *options.detector, cards_, threshold_,
                                advisor_.design_marker(job, folder));
    };
    report.diagnosis = judge();
    if (options.peers != nullptr) {
        const Peers& peers = report.peers.emplace(options.peers->compare(job, report.diagnosis));
        if (peers.median_throughput && peers.kind != Peers::Kind::same_application) {
            job.set_peer_rate(*peers.median_throughput);
            report.diagnosis = judge();
        }
    }
    report.advice = advisor_.advise(job, report.diagnosis, cards_, folder);
    report.job_folder = folder.root;
    for (detect::Finding& finding : report.diagnosis.findings) {
        finding.when = finding.worth_changing ? history.when(job, finding) : "";
    }
    find_call_sites(job, report.diagnosis);
    std::vector<std::string>& warnings = report.diagnosis.warnings;
    warnings.insert(warnings.end(), folder.notes.begin(), folder.notes.end());
    warnings.insert(warnings.end(), notes_.begin(), notes_.end());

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
            {job, report.diagnosis, report.advice, cards_, advisor_, folder, prompt,
             anonymiser ? &*anonymiser : nullptr,
             prompt.with_source ? read_excerpts(report.diagnosis) : std::vector<advise::SourceExcerpt>()},
            knowledge_);
        std::vector<advise::Recommendation>& from_llm = report.llm_advice->recommendations;
        std::move(from_llm.begin(), from_llm.end(), std::back_inserter(report.advice.recommendations));
        from_llm.clear();
    }
    if (anonymiser) {
        hide_names(report, folder, *anonymiser);
    }
    if (options.with_exploration) {
        // Without rules: in a diagnosis, the classifier alone says what is wrong.
        explore::Exploration exploration = explore::explore(history.overview(), {.for_page = true}, {}, cards_);
        if (anonymiser) {
            hide_names(exploration, *anonymiser);
        }
        report.exploration = std::make_shared<const explore::Exploration>(std::move(exploration));
    }
    return report;
}

JobReport Diagnoser::diagnose(const Profile& profile, const DiagnosisOptions& options) const {
    return diagnose(profile, JobHistory(profile, nullptr), options);
}

JobReport Diagnoser::diagnose(const formats::Source& source, const DiagnosisOptions& options) const {
    if (source.trace() == nullptr) {
        const Profile profile = source.read_profile(diagnosed_modules);
        return diagnose(profile, JobHistory(profile, source.darshan_log()), options);
    }
    ProfileBuilder counters;
    explore::AggregateBuilder aggregates({});
    const ScanResult scanned = scan(*source.trace(), {counters.observer(), aggregates.observer()}, threads_);
    const Profile profile = counters.build(scanned);
    return diagnose(profile, JobHistory(profile, aggregates.build(scanned, threads_)), options);
}

JobReport Diagnoser::diagnose(const std::string& path, const DiagnosisOptions& options) const {
    return diagnose(formats::Source::open(path), options);
}

} // namespace iosage::diagnose
