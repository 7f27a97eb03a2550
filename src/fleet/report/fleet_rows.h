#pragma once

#include "fleet/study.h"
#include "render/table_writer.h"

namespace iosage::fleet {

/// The columns of `jobs`, and then the seconds at stake for each of these patterns.
class JobExport {
public:
    JobExport(std::vector<std::string> patterns, const Aliases& aliases)
        : patterns_(std::move(patterns)), aliases_(aliases) {}

    [[nodiscard]] std::vector<render::Column> columns() const;
    /// From a row of `fleet::job_column_list()`.
    [[nodiscard]] sqlite::Row row(sqlite::Row job) const;

private:
    std::vector<std::string> patterns_;
    const Aliases& aliases_;
};

/// A row for each clustered job: its names, its node and cluster, its throughput and its features.
void write_clustered_jobs(OutputFile& out, render::Format format, const Clustering& clustering,
                          std::optional<float> epsilon);

} // namespace iosage::fleet
