#pragma once

#include "detect/diagnosis.h"

namespace iosage::detect {

/// What a job stands to gain in all, in seconds of its run. Each second counts once.
struct Savings {
    /// By its owner's changes, so without slow storage targets.
    double expected = 0;
    double least = 0;
    double most = 0;
    /// The finding that saves the most; empty if none does.
    std::string cause;
    /// Time beyond the reference that no finding accounts for; 0 if it is too little to matter.
    double unexplained = 0;
    /// The line of the budget that holds the most of that.
    std::string lead;
};

Savings total_savings(const JobView& job, const Diagnosis& diagnosis);

/// Files, or a folder of software, with the time that the job's slowest rank spends on them.
struct CostlyFiles {
    /// It may hold wildcards.
    std::string path;
    double seconds = 0;
};

/// The few that hold most of the job's I/O time. Files whose folder is unknown are left out.
std::vector<CostlyFiles> costliest_data(const JobView& job);
std::vector<CostlyFiles> costliest_software(const JobView& job);

} // namespace iosage::detect
