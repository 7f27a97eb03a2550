#pragma once

#include "advise/anonymiser.h"
#include "advise/judge.h"
#include "advise/llm/llm_advice.h"
#include "detect/diagnosis.h"
#include "diagnose/job_history.h"
#include "diagnose/peers.h"
#include "diagnose/pictures.h"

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
    /// They come with the exploration.
    Pictures pictures{};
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
    /// Forecast the times of a source on this storage.
    const StorageProfile* as_on = nullptr;
};

/// Its methods may be called from many threads.
class Diagnoser : public advise::Judge {
public:
    Diagnoser(const Settings& settings, advise::DetectorKind kind)
        : Judge(settings, kind), threads_(settings.threads.value_or(0)) {}

    [[nodiscard]] JobReport diagnose(const Profile& profile, const DiagnosisOptions& options = {}) const;
    [[nodiscard]] JobReport diagnose(const formats::Source& source, const DiagnosisOptions& options = {}) const;
    [[nodiscard]] JobReport diagnose(const std::string& path, const DiagnosisOptions& options = {}) const;

    /// Bound by the site's rules.
    [[nodiscard]] llm::LlmClient llm_client(const llm::LlmOptions& options) const {
        return {options, knowledge(), advisor().site().llm_urls};
    }

private:
    [[nodiscard]] JobReport diagnose(const Profile& profile, JobHistory history, const DiagnosisOptions& options) const;

    unsigned threads_;
};

/// Replaces the user and path names throughout a report. Its edits can then be shown, but not applied.
void hide_names(JobReport& report, const advise::JobFolder& folder, advise::Anonymiser& anonymiser);

} // namespace iosage::diagnose
