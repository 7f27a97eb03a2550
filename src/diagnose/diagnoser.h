#pragma once

#include "advise/advisor.h"
#include "advise/anonymiser.h"
#include "advise/llm/llm_advice.h"
#include "core/settings.h"
#include "detect/diagnosis.h"
#include "diagnose/job_history.h"
#include "diagnose/peers.h"

namespace iosage::diagnose {

struct JobReport {
    detect::Diagnosis diagnosis;
    advise::Advice advice;
    /// The folder that edits' files count from; empty without job files.
    std::string job_folder;
    /// Empty unless a language model was wanted.
    std::optional<advise::LlmAdvice> llm_advice;
    /// Null unless it was asked for.
    std::shared_ptr<const explore::Exploration> exploration;
    /// Empty unless a store was named.
    std::optional<Peers> peers{};
};

/// What a diagnosis may draw on besides the log. Each may be null.
struct DiagnosisOptions {
    const advise::JobFolder* folder = nullptr;
    const advise::LlmAdvisor* llm_advisor = nullptr;
    /// With these, all other words in names are hidden.
    const advise::PublicWords* public_words = nullptr;
    /// Instead of the diagnoser's own.
    const detect::Detector* detector = nullptr;
    /// Also explore the job, for the HTML report.
    bool with_exploration = false;
    const PeerSource* peers = nullptr;
};

enum class DetectorKind { model, rules };
constexpr std::array<std::string_view, 2> detector_kind_names{"model", "rules"};

/// The model that the settings name, or the shipped one.
detect::DetectorModel load_model(const Settings& settings, const KnowledgeFiles& knowledge);

/// Empty if the settings name none.
advise::Site load_site(const Settings& settings);

/// Holds what every diagnosis needs. Its methods may be called from many threads.
class Diagnoser {
public:
    Diagnoser(const Settings& settings, DetectorKind kind);

    [[nodiscard]] JobReport diagnose(const Profile& profile, const DiagnosisOptions& options = {}) const;
    [[nodiscard]] JobReport diagnose(const formats::Source& source, const DiagnosisOptions& options = {}) const;
    [[nodiscard]] JobReport diagnose(const std::string& path, const DiagnosisOptions& options = {}) const;

    /// The diagnosis alone, without advice, times or call sites.
    [[nodiscard]] detect::Diagnosis judge(detect::JobView& job) const;
    /// Differs between diagnosers that can judge a job differently.
    [[nodiscard]] std::string model_id() const;

    [[nodiscard]] const std::vector<detect::Card>& cards() const { return cards_; }
    [[nodiscard]] const detect::Detector& detector() const { return detector_; }
    [[nodiscard]] const advise::Advisor& advisor() const { return advisor_; }
    /// For the view of a job that is to be judged.
    [[nodiscard]] KnownStorage known_storage() const { return {advisor_.site().file_systems, probed_}; }
    /// Bound by the site's rules.
    [[nodiscard]] llm::LlmClient llm_client(const llm::LlmOptions& options) const {
        return {options, knowledge_, advisor_.site().llm_urls};
    }
    [[nodiscard]] const KnowledgeFiles& knowledge() const { return knowledge_; }

private:
    [[nodiscard]] JobReport diagnose(const Profile& profile, JobHistory history, const DiagnosisOptions& options) const;
    KnowledgeFiles knowledge_;
    std::vector<detect::Card> cards_;
    detect::Detector detector_;
    double threshold_;
    unsigned threads_;
    advise::Advisor advisor_;
    std::vector<StorageProfile> probed_;
    std::vector<std::string> notes_;
};

/// Replaces the user and path names throughout a report. Its edits can then be shown, but not applied.
void hide_names(JobReport& report, const advise::JobFolder& folder, advise::Anonymiser& anonymiser);

} // namespace iosage::diagnose
