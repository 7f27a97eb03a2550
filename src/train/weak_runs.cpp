#include "train/weak_runs.h"

#include <cmath>

#include "detect/behaviour_features.h"
#include "detect/model.h"
#include "detect/rules.h"
#include "detect/total_features.h"
#include "fleet/job_row.h"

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

WeakRuns weak_runs(const fleet::Store& store, double share) {
    const sqlite::Database& database = store.database();
    WeakRuns found;
    found.jobs = static_cast<std::size_t>(database.integer("SELECT count(*) FROM jobs"));
    found.fit = static_cast<std::size_t>(database.integer("SELECT count(totals) FROM details"));
    // Keys start with the time.
    auto rows =
        database.query("SELECT key, behaviour, totals FROM details WHERE totals IS NOT NULL ORDER BY key LIMIT ?",
                       {std::int64_t{std::lround(share * static_cast<double>(found.fit))}});
    while (rows.next()) {
        const detect::Behaviour behaviour = fleet::unpack_behaviour(rows.text(1));
        const std::vector<double> totals = detect::features_of_totals(fleet::unpack_numbers(rows.text(2)));
        found.runs.push_back(
            label_by_rules(std::string(rows.text(0)), {{{std::nullopt, behaviour, detect::encode_behaviour(behaviour)}},
                                                       {totals.begin(), totals.end()}}));
    }
    return found;
}

} // namespace iosage::train
