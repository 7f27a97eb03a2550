#pragma once

#include <span>
#include <string>
#include <vector>

namespace iosage::detect {

struct FiredRule {
    std::string_view pattern;
    std::string_view code;
    std::string reason;
};

/// The patterns that the rules can name.
std::span<const std::string_view> rule_patterns();

/// Drishti's triggers (Bez, Ather and Byna, PDSW 2022) with their default thresholds, applied to job totals
/// and mapped to patterns as the IOSage paper does. Their faults are kept: they are a baseline and the
/// paper's weak labeller, not our opinion.
std::vector<FiredRule> apply_rules(std::span<const float> total_features);

/// False for a pattern that has no rule, or whose rules need what the input lacks.
bool rules_can_judge(std::string_view pattern, std::span<const float> total_features);

} // namespace iosage::detect
