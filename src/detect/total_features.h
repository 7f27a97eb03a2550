#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/profile.h"

/// The 157 features of the IOSage paper (Banisharif et al., arXiv:2610.36370): job totals, and ratios of them.
namespace iosage {

inline constexpr int totals_definition_version = 1;

/// A job total by the paper's name, such as "POSIX_READS" or "nprocs"; 0 where absent or not measured.
using TotalLookup = std::function<double(const std::string&)>;

const std::vector<std::string>& total_feature_names();
/// The features from this index on are derived from the totals.
std::size_t first_derived_feature();

std::vector<double> total_features(const TotalLookup& total);
std::vector<double> total_features(const Profile& profile);

} // namespace iosage
