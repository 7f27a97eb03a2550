#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace iosage::process {

/// The Slurm jobs that a command has submitted. Any that has not finished is cancelled with this object.
class BatchJobs {
public:
    struct Id {
        std::string number;
        /// Empty for our own.
        std::string cluster;

        auto operator<=>(const Id&) const = default;
    };

    struct State {
        /// Since they left the queue.
        double seconds = 0;
        bool is_finished = true;
    };

    /// `is_expected`: the command is known to be sbatch, so a number alone on a line is a job's.
    explicit BatchJobs(bool is_expected) : is_expected_(is_expected) {}
    BatchJobs(const BatchJobs&) = delete;
    BatchJobs& operator=(const BatchJobs&) = delete;
    ~BatchJobs();

    void find_in(std::string_view output);
    [[nodiscard]] bool has_any() const { return !ids_.empty(); }
    [[nodiscard]] std::string names() const;
    /// Empty if neither squeue nor sacct knows them.
    std::optional<State> ask();

private:
    bool is_expected_;
    bool is_finished_ = false;
    std::set<Id> ids_;
};

} // namespace iosage::process
