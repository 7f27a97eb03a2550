#include "train/weak_labels.h"

#include "detect/model.h"
#include "detect/rules.h"

namespace iosage::train {

LabelledRun label_by_rules(std::string name, detect::Observation observation) {
    LabelledRun run;
    run.name = std::move(name);
    run.is_weak = true;
    run.observation = std::move(observation);
    for (const std::string_view pattern : detect::rule_patterns()) {
        run.labels.emplace(pattern, false);
    }
    const std::vector<detect::FiredRule> fired = detect::apply_rules(run.observation.totals);
    for (const detect::FiredRule& rule : fired) {
        run.labels[std::string(rule.pattern)] = true;
    }
    run.labels.emplace(detect::healthy_label, fired.empty());
    return run;
}

} // namespace iosage::train
