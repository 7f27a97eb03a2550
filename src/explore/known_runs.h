#pragma once

#include <functional>

#include "base/error.h"
#include "explore/character/resemblance.h"
#include "explore/character/signature.h"
#include "formats/run_label.h"

namespace iosage::explore {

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
