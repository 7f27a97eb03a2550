#include "train/weak_labels.h"

#include <algorithm>

#include "base/units.h"
#include "detect/model.h"
#include "detect/rules.h"

namespace iosage {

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

LabelledRun label_by_rules(std::string name, Observation observation) {
    LabelledRun run;
    run.name = std::move(name);
    run.is_weak = true;
    run.observation = std::move(observation);
    for (const std::string_view pattern : rule_patterns()) {
        run.labels.emplace(pattern, false);
    }
    const std::vector<FiredRule> fired = apply_rules(run.observation.totals);
    for (const FiredRule& rule : fired) {
        run.labels[std::string(rule.pattern)] = true;
    }
    run.labels.emplace(healthy_label, fired.empty());
    return run;
}

} // namespace iosage
