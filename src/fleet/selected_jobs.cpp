#include "fleet/selected_jobs.h"

#include "base/input_file.h"
#include "base/option_values.h"
#include "detect/storage_findings.h"
#include "fleet/scan/fleet_input.h"

namespace iosage::fleet {

std::vector<std::string> checked_pattern_names(const Filter& filter, const Settings& settings) {
    std::vector<std::string> names =
        detect::pattern_names(detect::load_cards(KnowledgeFiles(settings.knowledge.value_or(""))));
    names.insert(names.end(), {std::string(detect::one_stripe_id), std::string(detect::slow_target_id)});
    if (filter.since && filter.until && filter.since > filter.until) {
        throw usage_error("--since is after --until", "swap them");
    }
    check_choices("--pattern", filter.patterns, names);
    return names;
}

SelectedJobs::SelectedJobs(const std::string& path, Filter wanted, bool anonymise, const Settings& settings)
    : filter(std::move(wanted)), patterns(checked_pattern_names(filter, settings)), store(open_fleet(path)),
      aliases(anonymise ? Aliases(*store) : Aliases()) {}

Stats SelectedJobs::stats(StatsRequest request, const std::string& sacct_path) const {
    request.filter = filter;
    std::optional<Accounting> accounting;
    if (!sacct_path.empty()) {
        request.accounting = &accounting.emplace(read_sacct(read_file(sacct_path), sacct_path));
    }
    return compute_stats(*store, request, aliases);
}

} // namespace iosage::fleet
