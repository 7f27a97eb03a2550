#pragma once

#include <map>

#include "advise/patch.h"
#include "common/checks.h"
#include "common/job_builder.h"

namespace iosage::testing {

using Files = std::map<std::string, std::string>;

advise::JobFolder folder_of(const Files& files);
/// `site` is the text of a site file.
diagnose::JobReport advise(const Profile& profile, const Files& files = {}, const std::string& site = "");
std::vector<std::string> remedy_ids(const diagnose::JobReport& report);
/// Fails the test if the report lacks it.
advise::Recommendation remedy_in(const diagnose::JobReport& report, const std::string& id);
Files applied(Files files, const advise::Recommendation& recommendation);
/// The files after `patch` has applied what --patch writes.
Files patched(const Profile& profile, Files files, const advise::Consent& consent = {});
inline constexpr advise::Consent any_change{.other_layout = true, .less_data = true, .hazard = true};

/// A log of examples/scenarios/. Only those of ior-small-transfers and ior-fsync are recorded; all others are
/// constructed.
Profile scenario_profile(const std::string& name);
/// Copies a scenario's job files into a folder, and returns the path of its log.
std::string copy_scenario(const std::string& name, const TempFolder& folder);

} // namespace iosage::testing
