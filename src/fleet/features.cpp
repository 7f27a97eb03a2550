#include "fleet/features.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/numbering.h"
#include "base/units.h"

namespace iosage::fleet {
namespace {

/// Gauge drops a column that 10,000 of its 89,844 jobs lack.
constexpr double most_lacking_share = 0.11;

/// Sums that follow a row's own columns.
enum : std::size_t { all_bytes = column::count, all_requests, one, no_divisor };

struct Definition {
    Feature feature;
    std::size_t amount;
    std::size_t divisor = no_divisor;
};

std::vector<Definition> definitions() {
    std::vector<Definition> all;
    const auto share = [&](std::size_t amount, std::size_t divisor, std::string meaning, bool is_for_models = true) {
        const std::string name = job_columns()[amount].name.substr(std::string_view("posix_").size());
        all.push_back({{name + "_share", std::move(meaning), true, is_for_models}, amount, divisor});
    };
    const auto logarithm = [&](const char* name, std::size_t amount, const char* meaning, bool is_for_models = true) {
        all.push_back({{std::string("log_") + name, meaning, false, is_for_models}, amount});
    };
    share(column::BYTES_READ, all_bytes, "bytes that are read");
    share(column::UNIQUE_BYTES, all_bytes, "bytes in files of one rank");
    share(column::READ_ONLY_BYTES, all_bytes, "bytes in read-only files");
    share(column::WRITE_ONLY_BYTES, all_bytes, "bytes in write-only files");
    share(column::UNIQUE_FILES, column::FILES, "files of one rank");
    share(column::READ_ONLY_FILES, column::FILES, "read-only files");
    share(column::WRITE_ONLY_FILES, column::FILES, "write-only files");
    share(column::READS, all_requests, "requests that read");
    share(column::RW_SWITCHES, all_requests, "switches between reading and writing");
    share(column::SEQ_READS, all_requests, "reads that move forward");
    share(column::SEQ_WRITES, all_requests, "writes that move forward");
    share(column::CONSEC_READS, all_requests, "consecutive reads");
    share(column::CONSEC_WRITES, all_requests, "consecutive writes");
    share(column::FILE_NOT_ALIGNED, all_requests, "requests misaligned in the file");
    share(column::MEM_NOT_ALIGNED, all_requests, "requests misaligned in memory");
    constexpr std::array<std::string_view, size_bin_count> sizes{
        "up to 100 B", "100 B to 1 KiB", "1 to 10 KiB",   "10 to 100 KiB",    "100 KiB to 1 MiB",
        "1 to 4 MiB",  "4 to 10 MiB",    "10 to 100 MiB", "100 MiB to 1 GiB", "over 1 GiB"};
    for (std::size_t bin = 0; bin < 2 * size_bin_count; ++bin) {
        share(column::SIZE_READ_0_100 + bin, all_requests,
              fmt::format("{} of {}", bin < size_bin_count ? "reads" : "writes", sizes[bin % size_bin_count]));
    }
    constexpr std::array<std::string_view, common_value_count> ranks{"", "2nd ", "3rd ", "4th "};
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
        share(column::ACCESS1_COUNT + rank, all_requests, fmt::format("requests of the {}commonest size", ranks[rank]),
              false);
    }
    // Ours. In POSIX totals, collective calls look like independent ones, and one writer like many. They weigh
    // more, as Gauge's features count other basic traits several times: reading instead of writing moves ten of them.
    constexpr float weight = 4;
    all.push_back(
        {{"collective_share", "bytes in collective calls", true, true, weight}, column::collective_share, one});
    all.push_back(
        {{"concentration_share", "concentration on one rank", true, true, weight}, column::concentration, one});
    logarithm("bytes", all_bytes, "bytes moved");
    logarithm("requests", all_requests, "requests");
    logarithm("files", column::FILES, "files");
    logarithm("processes", column::processes, "processes");
    logarithm("runtime", column::runtime_seconds, "run time", false);
    logarithm("opens", column::OPENS, "opens");
    logarithm("seeks", column::SEEKS, "seeks", false);
    logarithm("stats", column::STATS, "stats", false);
    logarithm("mmaps", column::MMAPS, "memory maps");
    logarithm("fsyncs", column::FSYNCS, "syncs");
    logarithm("mode", column::MODE, "file mode", false);
    logarithm("mem_alignment", column::MEM_ALIGNMENT, "memory alignment");
    logarithm("file_alignment", column::FILE_ALIGNMENT, "file alignment");
    return all;
}

/// NaN where a counter was not recorded.
float value_of(const Definition& definition, std::span<const double> numbers) {
    const double amount = numbers[definition.amount];
    if (definition.divisor == no_divisor) {
        return amount >= 0 ? static_cast<float>(std::log10(std::min(amount, 1e30) + 1)) : NAN;
    }
    const double divisor = numbers[definition.divisor];
    return static_cast<float>(divisor == 0 && amount >= 0 ? 0 : std::clamp(amount / divisor, 0.0, 1.0));
}

/// Drops the features that many jobs lack, and then the jobs that still lack one.
void drop_gaps(JobTable& table, const std::vector<Definition>& all) {
    std::vector<std::size_t> lacking(all.size());
    for (std::size_t at = 0; at < table.values.size(); at += all.size()) {
        for (std::size_t feature = 0; feature < all.size(); ++feature) {
            lacking[feature] += std::isnan(table.values[at + feature]) ? 1U : 0U;
        }
    }
    std::vector<std::size_t> kept;
    for (std::size_t feature = 0; feature < all.size(); ++feature) {
        if (static_cast<double>(lacking[feature]) > most_lacking_share * static_cast<double>(table.jobs.size())) {
            table.dropped_features.push_back(all[feature].feature.name);
        } else {
            kept.push_back(feature);
            table.features.push_back(all[feature].feature);
        }
    }
    std::size_t count = 0;
    for (std::size_t job = 0; job < table.jobs.size(); ++job) {
        const float* row = &table.values[job * all.size()];
        if (std::ranges::none_of(kept, [&](std::size_t feature) { return std::isnan(row[feature]); })) {
            for (std::size_t place = 0; place < kept.size(); ++place) {
                table.values[count * kept.size() + place] = row[kept[place]];
            }
            table.jobs[count++] = table.jobs[job];
        }
    }
    table.jobs.resize(count);
    table.values.resize(count * kept.size());
}

void add_budget_parts(std::string_view budget, double io_seconds, Numbering& causes, JobTable::Job& job) {
    while (const auto line = io_seconds > 0 ? take_seconds(budget) : std::nullopt) {
        const double percent = std::round(100 * line->seconds / io_seconds);
        BudgetPart& least = *std::ranges::min_element(job.budget, {}, &BudgetPart::percent);
        if (const std::uint32_t cause = percent > least.percent ? causes.number_of(line->name) : UINT32_MAX;
            cause <= UINT8_MAX) {
            least = {static_cast<std::uint8_t>(cause), static_cast<std::uint8_t>(std::min(percent, 100.0))};
        }
    }
}

} // namespace

std::string Feature::format(double value) const {
    if (is_share) {
        return format_share(value);
    }
    const double plain = std::pow(10.0, value) - 1;
    if (name == "log_runtime") {
        return format_seconds(plain);
    }
    return name == "log_bytes" || name.ends_with("_alignment") ? format_bytes(plain) : format_count(plain);
}

std::vector<float> JobTable::values_of(std::span<const std::uint32_t> rows) const {
    std::vector<float> gathered;
    gathered.reserve(rows.size() * features.size());
    for (const std::uint32_t row : rows) {
        std::ranges::transform(points()[row], features, std::back_inserter(gathered),
                               [](float value, const Feature& feature) { return value * feature.weight; });
    }
    return gathered;
}

double throughput_at(double speed) {
    return (std::pow(10.0, speed) - 1) * MiB;
}

JobTable load_job_table(const Store& store, const Filter& filter, const Aliases& aliases, double least_bytes) {
    const std::vector<Definition> all = definitions();
    JobTable table;
    Numbering users;
    Numbering applications;
    Numbering causes;
    std::size_t selected = 0;
    std::size_t timed = 0;
    std::array<double, no_divisor> numbers{};
    numbers[one] = 1;
    read_jobs(store, filter.query(job_column_list(column::concentration + 1) + ", time_budget"),
              [&](const JobRow& row) {
                  ++selected;
                  const double throughput = row.number(column::throughput);
                  if (!std::isfinite(throughput) || throughput < 0 || row.text(column::dropped) == "negative_time") {
                      return;
                  }
                  ++timed;
                  numbers[all_bytes] = row.number(column::BYTES_READ) + row.number(column::BYTES_WRITTEN);
                  if (!(numbers[all_bytes] >= least_bytes)) {
                      return;
                  }
                  for (std::size_t place = column::BYTES_READ; place <= column::concentration; ++place) {
                      numbers[place] = row.number(static_cast<int>(place));
                  }
                  numbers[column::processes] = row.number(column::processes);
                  numbers[column::runtime_seconds] = row.number(column::runtime_seconds);
                  numbers[all_requests] = numbers[column::READS] + numbers[column::WRITES];
                  for (const Definition& definition : all) {
                      table.values.push_back(value_of(definition, numbers));
                  }
                  const double start = row.number(column::start_time);
                  JobTable::Job& job =
                      table.jobs.emplace_back(JobTable::Job{{},
                                                            users.number_of(row.text(column::user)),
                                                            applications.number_of(row.text(column::application)),
                                                            start > 0 ? start : 0,
                                                            static_cast<float>(std::log10(throughput / MiB + 1))});
                  row.text(column::key).copy(job.key.data(), job.key.size());
                  add_budget_parts(row.text(column::concentration + 1), row.number(column::io_seconds), causes, job);
              });
    const std::size_t large = table.jobs.size();
    drop_gaps(table, all);
    table.causes = causes.names();
    table.cleaning = {{"selected", filter.is_set() ? "that match the filters" : "in the store", selected},
                      {"no_throughput", "with a POSIX throughput", timed},
                      {"few_bytes", fmt::format("that moved {} or more", format_bytes(least_bytes)), large},
                      {"missing_counters", "with every feature", table.jobs.size()}};
    std::ranges::transform(users.names(), std::back_inserter(table.users),
                           [&](auto& name) { return aliases.user(name); });
    std::ranges::transform(applications.names(), std::back_inserter(table.applications),
                           [&](auto& name) { return aliases.application(name); });
    return table;
}

} // namespace iosage::fleet
