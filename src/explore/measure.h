#pragma once

#include "explore/dimension.h"

namespace iosage::explore {

/// Finds the greatest of the threads' sums, from amounts that come thread by thread. What Darshan keeps for all
/// ranks together counts evenly for each.
class SlowestThread {
public:
    void add(const Aggregate& aggregate, std::uint32_t thread, double amount) {
        if (aggregate.names.processes[aggregate.names.threads[thread].process].id == all_ranks) {
            everyone_ += amount / static_cast<double>(aggregate.processes);
            return;
        }
        current_ = (thread == thread_ ? current_ : 0) + amount;
        thread_ = thread;
        most_ = std::max(most_, current_);
    }
    [[nodiscard]] double value() const { return most_ + everyone_; }

private:
    double most_ = 0;
    double current_ = 0;
    double everyone_ = 0;
    std::uint32_t thread_ = UINT32_MAX;
};

Totals total_of(const Aggregate& aggregate, const CellList& cells);

/// The bytes of the process that moves the most.
double busiest_bytes(const Aggregate& aggregate, const CellList& cells);

/// The cells of each subject that has any, in the subjects' order.
std::vector<std::pair<std::uint32_t, CellList>> split_by(const Aggregate& aggregate, const Dimension& dimension,
                                                         const CellList& cells);

/// The phases of some cells; none if the aggregate has no times.
Phases phases_of(const Aggregate& aggregate, const CellList& cells);
Timeline timeline_of(const Aggregate& aggregate, const CellList& cells);

/// The arc tangent in degrees.
double angle_of(double slope);

/// What the chosen calls come to, and who made them.
Workload describe_workload(const Aggregate& aggregate, const CellList& cells);

} // namespace iosage::explore
