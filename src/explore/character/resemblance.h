#pragma once

#include <optional>
#include <string>
#include <vector>

namespace iosage::explore {

struct Signature;

struct KnownRun {
    std::string application;
    std::string name;
    const Signature* signature = nullptr;
};

/// Which of some labelled applications a trace is most like.
struct Resemblance {
    struct Candidate {
        std::string application;
        /// Its nearest run, and the distance to that.
        std::string run;
        double distance = 0;
        std::size_t runs = 0;
    };

    /// The nearest first.
    std::vector<Candidate> candidates;
    /// The greatest distance at which the nearest is named.
    double limit = 0;

    /// Empty if the trace is like none of them.
    [[nodiscard]] std::optional<std::string> application() const {
        return !candidates.empty() && candidates[0].distance <= limit ? std::optional(candidates[0].application)
                                                                      : std::nullopt;
    }
};

Resemblance find_resemblance(const Signature& trace, const std::vector<KnownRun>& known);

} // namespace iosage::explore
