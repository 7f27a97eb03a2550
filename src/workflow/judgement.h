#pragma once

#include <string>
#include <vector>

#include "formats/workflow/metrics.h"

namespace iosage::workflow {

inline constexpr std::string_view undetermined = "undetermined";

enum class Confidence : std::uint8_t { low, medium, high };
inline constexpr std::array<std::string_view, 3> confidence_names{"low", "medium", "high"};

/// What holds a stage back.
struct Judgement {
    /// A class's name, or `undetermined`.
    std::string bottleneck{undetermined};
    Confidence confidence = Confidence::low;
    std::string explanation;
    /// Each "name: value", from the snapshot.
    std::vector<std::string> key_signals;
    /// Why the confidence is not high.
    std::vector<std::string> doubts;
    /// Classes that the metrics fit too.
    std::vector<std::string> also;
    /// If undetermined, the metrics that would settle it, the most telling first.
    std::vector<MetricName> missing;

    [[nodiscard]] bool is_determined() const { return bottleneck != undetermined; }
};

} // namespace iosage::workflow
