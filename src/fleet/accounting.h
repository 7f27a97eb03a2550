#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

namespace iosage::fleet {

/// What a scheduler knows of jobs.
struct Accounting {
    struct Job {
        double nodes = 0;
        /// 0 if unknown.
        double elapsed_seconds = 0;
        /// Into `projects`.
        std::uint32_t project = 0;
    };

    std::unordered_map<std::int64_t, Job> jobs;
    std::vector<std::string> projects;
    std::vector<std::string> notes;
};

/// Reads what sacct prints, with --parsable2 or in columns, or a spreadsheet's copy of that.
Accounting read_sacct(std::string_view bytes, const std::string& source);

} // namespace iosage::fleet
