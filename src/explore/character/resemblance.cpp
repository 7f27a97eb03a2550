#include "explore/character/resemblance.h"

#include <algorithm>

#include "base/numbering.h"
#include "base/statistics.h"
#include "explore/character/signature.h"

namespace iosage::explore {
namespace {

/// Unrelated programs that merely read and write alike come as near as a half, however few of them are labelled.
constexpr double greatest_limit = 0.45;

/// Two thirds of the way from the mean distance between the application's runs to the least distance to another's:
/// repeated runs understate how much its cases differ.
double limit_for(const std::string& application, const std::vector<KnownRun>& known) {
    std::vector<double> within;
    double separation = 1;
    for (const KnownRun& own : known) {
        for (const KnownRun& other : known) {
            if (own.application == application && other.application != application) {
                separation = std::min(separation, distance_between(*own.signature, *other.signature));
            } else if (own.application == application && &own < &other) {
                within.push_back(distance_between(*own.signature, *other.signature));
            }
        }
    }
    return std::min(greatest_limit, (mean(within).value_or(0) + 2 * separation) / 3);
}

} // namespace

Resemblance find_resemblance(const Signature& trace, const std::vector<KnownRun>& known) {
    Resemblance resemblance;
    std::vector<Resemblance::Candidate>& candidates = resemblance.candidates;
    Numbering applications;
    for (const KnownRun& run : known) {
        const double distance = distance_between(trace, *run.signature);
        const std::uint32_t number = applications.number_of(run.application);
        if (number == candidates.size()) {
            candidates.push_back({run.application, run.name, distance});
        }
        Resemblance::Candidate& candidate = candidates[number];
        ++candidate.runs;
        if (distance < candidate.distance) {
            candidate.run = run.name;
            candidate.distance = distance;
        }
    }
    std::ranges::stable_sort(candidates, {}, &Resemblance::Candidate::distance);
    resemblance.limit = candidates.empty() ? 0 : limit_for(candidates[0].application, known);
    return resemblance;
}

} // namespace iosage::explore
