#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "explore/aggregate/aggregate.h"
#include "formats/run_label.h"

namespace iosage::explore {

/// What tells a program's trace from another's, whatever its length, its folders and its tracer.
struct Signature {
    /// What a tracer sees: POSIX reads and writes; also opens and changes to names; or any call.
    enum class Visibility : std::uint8_t { transfers, common_calls, all_calls };
    /// A count for each trait, and the least visibility that shows it.
    using Traits = std::map<std::pair<std::string, Visibility>, double>;

    std::string format;
    Visibility visibility = Visibility::all_calls;
    /// On the program's own files: operations with their sizes.
    Traits operations;
    /// The extensions of those files, with what is done to them.
    Traits files;
    /// The names of the modules, settings and system files that it opens.
    Traits surroundings;
};

Signature signature_of(const Aggregate& aggregate);

/// From 0 for the same behaviour to 1 for nothing in common, in what both tracers can see.
double distance_between(const Signature& first, const Signature& second);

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

/// The runs below a folder, each labelled with its application by where it lies.
class KnownRuns {
public:
    /// A run that cannot be read is left out and added to `errors`. Throws if none is left.
    KnownRuns(std::string folder, const std::function<Aggregate(const Trace&)>& sum_up, std::vector<Error>& errors);

    /// Leaves out the run that lies at `path`.
    [[nodiscard]] Resemblance judge(const Aggregate& aggregate, const std::string& path) const;

private:
    struct Run {
        std::string path;
        formats::RunLabel label;
        Signature signature;
    };

    std::string folder_;
    std::vector<Run> runs_;
};

} // namespace iosage::explore
