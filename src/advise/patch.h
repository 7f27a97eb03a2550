#pragma once

#include "advise/job_setup.h"

namespace iosage::advise {

/// What may enter a patch beyond the knowledge's harmless changes of class A.
struct Consent {
    bool other_layout = false;
    bool less_data = false;
    bool hazard = false;
    bool model = false;
};

/// The words of --allow that a recommendation needs and `consent` lacks.
std::vector<std::string> missing_consent(const Recommendation& recommendation, const Consent& consent);

struct LeftOut {
    std::string summary;
    std::string reason;
};

struct Patch {
    /// A unified diff for `patch -p1` in the job folder's root.
    std::string text;
    std::size_t changes = 0;
    std::vector<LeftOut> left_out;
};

/// Why a recommendation cannot be made by a program; empty if it can.
std::string reason_to_leave_out(const Recommendation& recommendation, const Consent& consent);

/// The job files with a recommendation's edits made; empty if those do not fit them.
std::optional<JobFolder> with_change(JobFolder folder, const Recommendation& recommendation);

/// Each recommendation enters whole or not at all.
Patch make_patch(const std::vector<Recommendation>& recommendations, const JobFolder& folder, const Consent& consent);

} // namespace iosage::advise
