#include "fleet/cleaning_rules.h"

#include <algorithm>

#include "base/units.h"

namespace iosage::fleet {

std::string_view failed_cleaning_rule(const Profile& profile) {
    double bytes = 0;
    double requests = 0;
    bool has_negative_time = false;
    for (const Record record : profile.table(Module::posix)) {
        bytes += record.amount(posix::BYTES_READ) + record.amount(posix::BYTES_WRITTEN);
        requests += record.amount(posix::READS) + record.amount(posix::WRITES);
        has_negative_time = has_negative_time || record.real(posix::F_READ_TIME) < 0 ||
                            record.real(posix::F_WRITE_TIME) < 0 || record.real(posix::F_META_TIME) < 0;
    }
    const std::array<bool, cleaning_rules.size()> fails{profile.table(Module::posix).empty(),
                                                        profile.job.runtime_seconds.value_or(0) < 1,
                                                        bytes < KiB,
                                                        requests < 1,
                                                        !profile.has_durations,
                                                        has_negative_time};
    const auto first = static_cast<std::size_t>(std::find(fails.begin(), fails.end(), true) - fails.begin());
    return first == fails.size() ? "" : cleaning_rules[first].name;
}

} // namespace iosage::fleet
