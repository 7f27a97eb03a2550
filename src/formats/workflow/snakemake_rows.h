#pragma once

#include <string>
#include <vector>

#include "formats/workflow/cells.h"

namespace iosage::workflow {

/// One run of a job: a row of a benchmark.
struct Repetition {
    /// Empty unless a column states it.
    std::string rule;
    /// These tell the jobs apart in files that were joined: Snakemake's own number and wildcards, the texts in columns
    /// that someone added, and how many headers stand above the row.
    std::string job;
    std::string wildcards;
    std::string sample;
    std::string label;
    std::size_t table = 0;
    Number seconds;
    Number cpu_seconds;
    Number mib_read;
    Number mib_written;
    Number threads;
};

std::vector<Repetition> read_benchmark(const std::string& path, std::vector<std::string>& warnings);

} // namespace iosage::workflow
