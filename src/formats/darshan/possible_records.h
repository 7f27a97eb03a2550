#pragma once

#include "core/profile.h"

namespace iosage::darshan {

/// No call moves more; Linux stops at 2 GiB.
inline constexpr double most_bytes_per_call = 0x1p40;

/// The longest that anything in a job can have taken, with room for clocks that differ.
double longest_seconds(const Job& job);

/// What the processes of a job could have done in its time, at rates far above any machine's.
class PossibleRecords {
public:
    /// `ranks` is the most that a shared record can sum.
    PossibleRecords(Module module, const Job& job, std::int64_t ranks);

    /// Negative counters pass: some releases of Darshan write them in records that are otherwise sound.
    [[nodiscard]] bool has(Record record) const;

private:
    Module module_;
    double seconds_;
    double ranks_;
};

} // namespace iosage::darshan
