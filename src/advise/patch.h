#pragma once

#include "advise/job_setup.h"

namespace iosage {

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

/// Each recommendation enters whole or not at all.
Patch make_patch(const std::vector<Recommendation>& recommendations, const JobFolder& folder, const Consent& consent);

} // namespace iosage
