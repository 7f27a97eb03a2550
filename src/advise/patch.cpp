#include "advise/patch.h"

#include <algorithm>
#include <map>

#include "advise/edit.h"
#include "base/text.h"
#include "support/jobfiles/diff.h"

namespace iosage::advise {
namespace {

using EditsByFile = std::map<std::string, std::vector<jobfiles::TextEdit>>;

/// Empty if the edits clash.
std::optional<EditsByFile> bytes_of(std::vector<Edit> edits, const JobFolder& folder) {
    share_new_groups(edits, folder);
    EditsByFile taken;
    for (const Edit& edit : edits) {
        std::vector<jobfiles::TextEdit>& bytes = taken[edit.file];
        for (const jobfiles::TextEdit& one : edit.bytes) {
            // Two changes may need the same companion, as WRF's do with nocolons.
            if (std::ranges::count(bytes, one) == 0) {
                bytes.push_back(one);
            }
        }
    }
    for (const auto& [path, bytes] : taken) {
        const jobfiles::JobFile* file = folder.find(path);
        if (file == nullptr || any_overlap(bytes) || fault_after(*file, bytes)) {
            return std::nullopt;
        }
    }
    return taken;
}

/// Whether an edit sets what an earlier one has set, perhaps in another line.
bool repeats_a_key(const Recommendation& recommendation, const std::vector<Edit>& earlier) {
    return recommendation.source == AdviceSource::model &&
           std::ranges::any_of(recommendation.edits, [&](const Edit& edit) {
               return std::ranges::any_of(earlier, [&](const Edit& other) {
                   return other.file == edit.file && !edit.key.empty() && lower_case(other.key) == lower_case(edit.key);
               });
           });
}

} // namespace

std::vector<std::string> missing_consent(const Recommendation& recommendation, const Consent& consent) {
    std::vector<std::string> words;
    if ((recommendation.change_class == ChangeClass::other_layout && !consent.other_layout) ||
        (recommendation.change_class == ChangeClass::less_data && !consent.less_data)) {
        words.emplace_back(letter_of(recommendation.change_class));
    }
    if (!recommendation.hazard.empty() && !consent.hazard) {
        words.emplace_back("hazard");
    }
    if (recommendation.source == AdviceSource::model && !consent.model) {
        words.emplace_back("model");
    }
    return words;
}

std::string reason_to_leave_out(const Recommendation& recommendation, const Consent& consent) {
    if (!recommendation.doubts.empty()) {
        return "it failed a check";
    }
    if (recommendation.suggestion) {
        return "it must be made by hand; " + recommendation.suggestion->reason;
    }
    if (recommendation.edits.empty() || !recommendation.settings.empty()) {
        return "it must be made by hand";
    }
    const std::vector<std::string> missing = missing_consent(recommendation, consent);
    return missing.empty() ? "" : "it needs --allow " + join(missing, ",");
}

std::optional<JobFolder> with_change(JobFolder folder, const Recommendation& recommendation) {
    auto edits = bytes_of(recommendation.edits, folder);
    if (!edits) {
        return std::nullopt;
    }
    for (jobfiles::JobFile& file : folder.files) {
        file.text = jobfiles::apply_edits(file.text, (*edits)[file.path]);
    }
    return folder;
}

Patch make_patch(const std::vector<Recommendation>& recommendations, const JobFolder& folder, const Consent& consent) {
    Patch patch;
    EditsByFile taken;
    std::vector<Edit> earlier;
    for (const Recommendation& recommendation : recommendations) {
        if (recommendation.is_alternative) {
            continue;
        }
        std::string reason = reason_to_leave_out(recommendation, consent);
        if (reason.empty()) {
            std::vector<Edit> edits = earlier;
            edits.insert(edits.end(), recommendation.edits.begin(), recommendation.edits.end());
            auto together = repeats_a_key(recommendation, earlier) ? std::nullopt : bytes_of(edits, folder);
            if (together) {
                taken = std::move(*together);
                ++patch.changes;
                earlier = std::move(edits);
                continue;
            }
            reason = "an earlier change has set the same";
        }
        patch.left_out.push_back({recommendation.summary, reason});
    }
    for (const jobfiles::JobFile& file : folder.files) {
        if (const auto found = taken.find(file.path); found != taken.end()) {
            patch.text += jobfiles::unified_diff(file.path, file.text, found->second);
        }
    }
    return patch;
}

} // namespace iosage::advise
