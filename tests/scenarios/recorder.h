#pragma once

#include <map>
#include <string>

#include "common/job_builder.h"
#include "scenarios/traffic.h"

namespace iosage::scenarios {

struct JobDescription {
    std::string command;
    /// Relative file names start here. /scratch is Lustre and /gpfs is GPFS.
    std::string folder;
    std::int64_t ranks = 1;
    std::int64_t seconds = 0;
};

/// Collects the log of an application whose calls are described file by file.
class Recorder {
public:
    explicit Recorder(JobDescription description);

    [[nodiscard]] std::int64_t ranks() const { return description_.ranks; }
    /// When the files that follow are open.
    void during(double from, double until) { period_ = {from, until}; }
    /// The stripe count of the Lustre files that follow; 1 at first.
    void stripe_over(std::int64_t targets) { stripes_ = targets; }

    void on_rank(std::int64_t rank, Module module, const std::string& file, const Traffic& traffic);
    /// A file that every rank opens. Ranks beyond the groups do nothing else.
    void shared(Module module, const std::string& file, std::vector<Traffic> groups);
    /// An HDF5 data set that every rank opens.
    void dataset(const std::string& file, const std::string& name, const Traffic& traffic);
    /// A C++ file stream, which libstdc++ opens with `fopen` and then uses through the descriptor.
    void file_stream(std::int64_t rank, const std::string& file, Traffic traffic);
    /// Lines that rank 0 prints.
    void console(std::int64_t lines, std::int64_t width);

    [[nodiscard]] std::string log() const;

private:
    [[nodiscard]] std::string path_of(const std::string& file) const;
    std::span<Word> record(Module module, const std::string& file, std::int64_t rank);

    JobDescription description_;
    testing::JobBuilder job_;
    Period period_;
    std::int64_t stripes_ = 1;
    std::int64_t next_target_ = 0;
    std::map<std::string, RecordId> ids_;
};

} // namespace iosage::scenarios
