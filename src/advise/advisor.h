#pragma once

#include <array>
#include <mutex>

#include "advise/job_setup.h"
#include "detect/diagnosis.h"

namespace iosage::advise {

/// Turns findings into changes, without a language model. Its methods may be called from many threads.
class Advisor {
public:
    Advisor(KnowledgeFiles knowledge, Site site) : knowledge_(std::move(knowledge)), site_(std::move(site)) {}

    Advice advise(detect::JobView& job, detect::Diagnosis& diagnosis, const std::vector<detect::Card>& cards,
                  const JobFolder& folder) const;

    /// It points to this advisor, the job and the folder.
    [[nodiscard]] detect::DesignMarker design_marker(detect::JobView& job, const JobFolder& folder) const;

    /// The site's first. They are read on first use, which a healthy job is spared.
    [[nodiscard]] const std::vector<Stack>& stacks(bool with_code_edits = false) const;
    [[nodiscard]] const Site& site() const { return site_; }

private:
    KnowledgeFiles knowledge_;
    Site site_;
    mutable std::mutex loading_;
    mutable std::array<std::vector<Stack>, 2> stacks_;
};

} // namespace iosage::advise
