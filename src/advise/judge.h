#pragma once

#include <mutex>

#include "advise/advisor.h"
#include "core/settings.h"

namespace iosage::advise {

enum class DetectorKind { model, rules };
constexpr std::array<std::string_view, 2> detector_kind_names{"model", "rules"};

/// The model that the settings name, or the shipped one.
detect::DetectorModel load_model(const Settings& settings, const KnowledgeFiles& knowledge);

/// Empty if the settings name none.
Site load_site(const Settings& settings);

/// Holds what it takes to say what is wrong with a job, for every command. Its methods may be called from many threads.
class Judge {
public:
    Judge(const Settings& settings, DetectorKind kind);

    /// The diagnosis alone, without advice, times or call sites. `other` stands in for its own detector.
    [[nodiscard]] detect::Diagnosis judge(detect::JobView& job, const JobFolder* folder = nullptr,
                                          const detect::Detector* other = nullptr) const;
    /// Differs between detectors that can judge a job differently.
    [[nodiscard]] std::string model_id() const;

    [[nodiscard]] const std::vector<detect::Card>& cards() const { return cards_; }
    [[nodiscard]] const detect::Detector& detector() const { return detector_; }
    [[nodiscard]] const Advisor& advisor() const { return advisor_; }
    [[nodiscard]] const KnowledgeFiles& knowledge() const { return knowledge_; }
    [[nodiscard]] KnownStorage known_storage() const { return {advisor_.site().file_systems, probed_}; }
    /// Of a job that is to be judged.
    [[nodiscard]] detect::JobView view(const Profile& profile) const;
    /// Read when they are first needed, which they are not for a log.
    [[nodiscard]] const detect::Libraries& libraries() const;
    /// What went wrong in setting it up, and did not stop it.
    [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

private:
    KnowledgeFiles knowledge_;
    std::vector<detect::Card> cards_;
    detect::Detector detector_;
    double threshold_;
    Advisor advisor_;
    std::vector<StorageProfile> probed_;
    std::vector<std::string> notes_;
    mutable std::mutex loading_;
    mutable std::optional<detect::Libraries> libraries_;
};

} // namespace iosage::advise
