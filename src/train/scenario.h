#pragma once

#include "advise/job_setup.h"

namespace iosage::train {

/// A job with its files and a known answer: a folder with job.darshan, files/ and scenario.toml.
struct Scenario {
    std::string name;
    std::string log;
    advise::JobFolder folder;
    std::vector<std::string> patterns;
    /// Both are empty where the right answer is no change.
    std::string helpful_file;
    std::vector<std::string> helpful_words;

    [[nodiscard]] bool is_helpful(const advise::Recommendation& recommendation) const;
};

/// The scenario in a folder, or those in its subfolders.
std::vector<Scenario> load_scenarios(const std::string& folder);

} // namespace iosage::train
