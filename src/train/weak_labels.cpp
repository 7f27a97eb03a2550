#include "train/weak_labels.h"

#include "base/units.h"
#include "detect/model.h"
#include "detect/rules.h"

namespace iosage {

bool is_fit_for_training(const Profile& profile) {
    double bytes = 0;
    double requests = 0;
    for (const Record record : profile.table(Module::posix)) {
        bytes += record.amount(posix::BYTES_READ) + record.amount(posix::BYTES_WRITTEN);
        requests += record.amount(posix::READS) + record.amount(posix::WRITES);
        if (record.real(posix::F_READ_TIME) < 0 || record.real(posix::F_WRITE_TIME) < 0 ||
            record.real(posix::F_META_TIME) < 0) {
            return false;
        }
    }
    return profile.job.runtime_seconds >= 1 && bytes >= KiB && requests >= 1;
}

LabelledRun label_by_rules(const Profile& profile) {
    LabelledRun run;
    run.name = run.path = profile.source;
    run.is_weak = true;
    run.observation = JobView(profile).observe(true);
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
