#pragma once

#include <array>

#include "fleet/job_row.h"
#include "fleet/schema.h"
#include "fleet/selection.h"
#include "support/ml/hierarchy.h"

/// Gauge's features (del Rosario et al., PDSW 2020; Isakov et al., SC20), and two more.
namespace iosage::fleet {

struct Feature {
    /// A share's ends in "_share"; any other's starts with "log_", and its value is log10(x + 1).
    std::string name;
    /// "requests misaligned in the file".
    std::string meaning;
    bool is_share = false;
    /// Models do without the run time, which nearly gives their answer away, and a few that Gauge leaves out.
    bool is_for_models = true;
    /// In distances.
    float weight = 1;

    /// "37%", "2 GiB", "512".
    [[nodiscard]] std::string format(double value) const;
};

struct BudgetPart {
    /// Into `JobTable::causes`.
    std::uint8_t cause = 0;
    std::uint8_t percent = 0;
};

/// The jobs that are fit for clustering, in the order of time.
struct JobTable {
    struct Job {
        std::array<char, key_length> key{};
        /// Into `users` and `applications`.
        std::uint32_t user = 0;
        std::uint32_t application = 0;
        /// 0 if unknown.
        double start_time = 0;
        /// log10(MiB/s + 1).
        float speed = 0;
        /// The longest lines of its time budget. The first has no share if it has no budget.
        std::array<BudgetPart, 4> budget{};

        [[nodiscard]] std::string_view key_text() const { return {key.data(), key.size()}; }
    };

    /// Without those that too many jobs lack.
    std::vector<Feature> features;
    std::vector<std::string> dropped_features;
    std::vector<Job> jobs;
    /// A row of `features` for each job.
    std::vector<float> values;
    /// Already hidden, where that was asked for.
    std::vector<std::string> users;
    std::vector<std::string> applications;
    std::vector<std::string> causes;
    std::vector<CleaningStep> cleaning;

    [[nodiscard]] ml::Points points() const { return {values, std::max<std::size_t>(features.size(), 1)}; }
    /// The rows of some jobs, one after the other, and weighted for measuring distances.
    [[nodiscard]] std::vector<float> values_of(std::span<const std::uint32_t> rows) const;
};

/// Bytes a second, from a job's `speed`.
double throughput_at(double speed);

JobTable load_job_table(const Store& store, const Filter& filter, const Aliases& aliases, double least_bytes);

} // namespace iosage::fleet
