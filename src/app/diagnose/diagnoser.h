#pragma once

#include "advise/advisor.h"
#include "advise/anonymiser.h"
#include "app/diagnose/consultant.h"
#include "app/diagnose/job_history.h"
#include "app/settings.h"
#include "detect/diagnosis.h"
#include "fleet/peers.h"

namespace iosage {

struct JobReport {
    Diagnosis diagnosis;
    Advice advice;
    /// The folder that edits' files count from; empty without job files.
    std::string job_folder;
    /// Empty unless a language model was wanted.
    std::optional<Consultation> consultation;
    /// Null unless it was asked for.
    std::shared_ptr<const Exploration> exploration;
    /// Empty unless a store was named.
    std::optional<fleet::Peers> peers{};
};

/// What a diagnosis may draw on besides the log. Each may be null.
struct Aids {
    const JobFolder* folder = nullptr;
    const Consultant* consultant = nullptr;
    /// With these, all other words in names are hidden.
    const PublicWords* public_words = nullptr;
    /// Instead of the diagnoser's own.
    const Detector* detector = nullptr;
    /// Also explore the job, for the HTML report.
    bool with_exploration = false;
    const fleet::PeerFinder* peers = nullptr;
};

enum class DetectorKind { model, rules };

/// The model that the settings name, or the shipped one.
Model load_model(const Settings& settings, const KnowledgeFiles& knowledge);

/// Empty if the settings name none.
Site load_site(const Settings& settings);

/// The words that --anonymize leaves in names.
PublicWords load_public_words(const Settings& settings);

/// Holds what every diagnosis needs. Its methods may be called from many threads.
class Diagnoser {
public:
    Diagnoser(const Settings& settings, DetectorKind kind);

    [[nodiscard]] JobReport diagnose(const Profile& profile, const Aids& aids = {}) const;
    [[nodiscard]] JobReport diagnose(const Source& source, const Aids& aids = {}) const;
    [[nodiscard]] JobReport diagnose(const std::string& path, const Aids& aids = {}) const;

    /// The diagnosis alone, without advice, times or call sites.
    [[nodiscard]] Diagnosis judge(JobView& job) const;
    /// Differs between diagnosers that can judge a job differently.
    [[nodiscard]] std::string model_id() const;

    [[nodiscard]] const std::vector<Card>& cards() const { return cards_; }
    [[nodiscard]] const Detector& detector() const { return detector_; }
    [[nodiscard]] const Advisor& advisor() const { return advisor_; }
    [[nodiscard]] const KnowledgeFiles& knowledge() const { return knowledge_; }

private:
    [[nodiscard]] JobReport diagnose(const Profile& profile, JobHistory history, const Aids& aids) const;
    KnowledgeFiles knowledge_;
    std::vector<Card> cards_;
    Detector detector_;
    double threshold_;
    unsigned threads_;
    Advisor advisor_;
};

} // namespace iosage
