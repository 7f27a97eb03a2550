#pragma once

#include "fleet/study.h"
#include "report/row_writer.h"

namespace iosage {

/// The columns of `jobs`, and then the seconds at stake for each of these patterns.
class JobExport {
public:
    JobExport(std::vector<std::string> patterns, const fleet::Aliases& aliases)
        : patterns_(std::move(patterns)), aliases_(aliases) {}

    [[nodiscard]] std::vector<TypedColumn> columns() const;
    /// From a row of `fleet::job_column_list()`.
    [[nodiscard]] store::Row row(store::Row job) const;

private:
    std::vector<std::string> patterns_;
    const fleet::Aliases& aliases_;
};

/// A row for each clustered job: its names, its node and cluster, its throughput and its features.
void write_clustered_jobs(OutputFile& out, Format format, const fleet::Clustering& clustering,
                          std::optional<float> epsilon);

} // namespace iosage
