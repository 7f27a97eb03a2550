#include "advise/recommendation.h"

#include <fmt/format.h>

#include <algorithm>

#include "detect/one_stripe.h"

namespace iosage {

std::vector<Recommendation> recommend(const Diagnosis& diagnosis, const std::vector<Card>& cards) {
    std::vector<Recommendation> recommendations;
    for (const Finding& finding : diagnosis.findings) {
        const Card* card = find_card(cards, finding.id);
        const bool follows_from_one_stripe =
            card != nullptr && card->may_hide_a_gather &&
            std::count(finding.related.begin(), finding.related.end(), one_stripe_id) > 0;
        if (!finding.worth_changing) {
            continue;
        }
        if (follows_from_one_stripe) {
            recommendations.push_back(
                {finding.id, "This follows from the single stripe; more stripes bring more writers.", "A"});
        } else if (card != nullptr) {
            recommendations.push_back({finding.id, card->change, card->change_class});
        } else if (finding.id == one_stripe_id) {
            recommendations.push_back({finding.id,
                                       "Stripe the folder before the file is created, starting with as many stripes as "
                                       "nodes: lfs setstripe -c N FOLDER. An existing file keeps its layout.",
                                       "A"});
        } else {
            recommendations.push_back(
                {finding.id,
                 fmt::format("The program is not at fault. Tell the site's support that OST {} was "
                             "slow during this job, and run it again.",
                             finding.storage_targets.at(0)),
                 "A"});
        }
    }
    return recommendations;
}

} // namespace iosage
