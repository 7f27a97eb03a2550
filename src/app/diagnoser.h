#pragma once

#include "advise/recommendation.h"
#include "app/settings.h"
#include "detect/diagnosis.h"

namespace iosage {

struct JobReport {
    Diagnosis diagnosis;
    std::vector<Recommendation> recommendations;
};

enum class DetectorKind { model, rules };

/// The model that the settings name, or the shipped one.
Model load_model(const Settings& settings, const KnowledgeFiles& knowledge);

/// Holds what every diagnosis needs. Its methods may be called from many threads.
class Diagnoser {
public:
    Diagnoser(const Settings& settings, DetectorKind kind);

    [[nodiscard]] JobReport diagnose(const Profile& profile) const;
    [[nodiscard]] JobReport diagnose(const std::string& path) const;

    [[nodiscard]] const std::vector<Card>& cards() const { return cards_; }
    [[nodiscard]] const Detector& detector() const { return detector_; }

private:
    KnowledgeFiles knowledge_;
    std::vector<Card> cards_;
    Detector detector_;
    double threshold_;
};

} // namespace iosage
