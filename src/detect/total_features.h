#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/profile.h"

/// The 157 features of the IOSage paper (Banisharif et al., arXiv:2610.36370): job totals, and ratios of them.
namespace iosage::detect {

inline constexpr int totals_definition_version = 1;

/// A job total by the paper's name, such as "POSIX_READS" or "nprocs"; 0 where absent or not measured.
using TotalLookup = std::function<double(const std::string&)>;

const std::vector<std::string>& total_feature_names();
/// The features from this index on are derived from the totals.
std::size_t first_derived_feature();

std::vector<double> total_features(const TotalLookup& total);
std::vector<double> total_features(const Profile& profile);

struct JobTotals {
    /// All that the features follow from.
    std::vector<double> values;
    /// The POSIX records as one; empty if there are none.
    std::vector<Word> posix;
};

JobTotals job_totals(const Profile& profile);
std::vector<double> features_of_totals(std::span<const double> values);

} // namespace iosage::detect
