#include <algorithm>

#include "fleet/report/fleet_report.h"

namespace iosage::fleet {

using Type = render::Column::Type;

std::vector<render::Column> JobExport::columns() const {
    constexpr std::array types{Type::integer, Type::real, Type::text};
    std::vector<render::Column> all;
    for (const Column& column : job_columns()) {
        all.push_back({column.name, types[static_cast<std::size_t>(column.type)]});
    }
    for (const std::string& pattern : patterns_) {
        all.push_back({pattern + "_seconds", Type::real});
    }
    return all;
}

sqlite::Row JobExport::row(sqlite::Row job) const {
    aliases_.hide(job);
    job.resize(column::count + patterns_.size());
    const auto* text = std::get_if<std::string>(&job[column::patterns]);
    std::string_view found = text == nullptr ? std::string_view() : *text;
    while (const auto cost = take_pattern(found)) {
        if (const auto place = std::ranges::find(patterns_, cost->name); place != patterns_.end()) {
            job[column::count + static_cast<std::size_t>(place - patterns_.begin())] = cost->seconds;
        }
    }
    return job;
}

void write_clustered_jobs(OutputFile& out, render::Format format, const Clustering& clustering,
                          std::optional<float> epsilon) {
    const JobTable& table = clustering.table;
    std::vector<render::Column> columns{{"key"},
                                        {"user"},
                                        {"application"},
                                        {"node", Type::integer},
                                        {"cluster", Type::integer},
                                        {"sampled", Type::integer},
                                        {"throughput", Type::real}};
    for (const Feature& feature : table.features) {
        columns.push_back({feature.name, Type::real});
    }
    std::vector<std::optional<std::int64_t>> clusters(table.jobs.size());
    for (const Clustering::Group& group : clustering.groups_at(epsilon)) {
        for (const std::uint32_t row : group.rows) {
            clusters[row] = group.node;
        }
    }
    const auto writer = render::TableWriter::open(out, format, std::move(columns));
    for (std::uint32_t row = 0; row < table.jobs.size(); ++row) {
        const JobTable::Job& job = table.jobs[row];
        std::vector<render::Cell> values{job.key_text(),
                                         table.users[job.user],
                                         table.applications[job.application],
                                         std::int64_t{clustering.node_of(row)},
                                         clusters[row],
                                         std::ranges::binary_search(clustering.sample, row) ? 1 : 0,
                                         throughput_at(job.speed)};
        std::ranges::copy(table.points()[row], std::back_inserter(values));
        writer->write(values);
    }
    writer->finish();
}

} // namespace iosage::fleet
