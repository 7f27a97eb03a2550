#pragma once

#include <optional>

#include "fleet/clustering.h"

namespace iosage::serve {

/// What a search needs of every job that passes the filters, clustered or not, in the order of their keys.
struct JobIndex {
    /// Its real numbers are NaN where unknown.
    struct Job {
        std::array<char, fleet::key_length> key{};
        /// Negative if unknown.
        std::int64_t id = -1;
        double start_time = 0;
        /// Into `users` and `applications`.
        std::uint32_t user = 0;
        std::uint32_t application = 0;
        float processes = 0;
        float bytes = 0;
        float throughput = 0;
        float recoverable_seconds = 0;

        [[nodiscard]] std::string_view key_text() const { return {key.data(), key.size()}; }
    };

    std::vector<Job> jobs;
    /// Already hidden, where that was asked for, so that no search can match a real name.
    std::vector<std::string> users;
    std::vector<std::string> applications;

    [[nodiscard]] std::optional<std::uint32_t> find(std::string_view key) const;
};

JobIndex load_job_index(const fleet::Store& store, const fleet::Filter& filter, const fleet::Aliases& aliases);

} // namespace iosage::serve
