#include "fleet/selected_jobs.h"

#include "base/error.h"
#include "base/folders.h"
#include "base/input_file.h"
#include "base/option_values.h"
#include "detect/finding.h"
#include "fleet/job_row.h"
#include "formats/table.h"

namespace iosage::fleet {

std::unique_ptr<Store> open_fleet(const std::string& path) {
    if (is_folder(path)) {
        throw Error(ErrorKind::foreign, path, "this is a folder, not a store",
                    "scan it first: iosage fleet scan FOLDER --store FILE");
    }
    using formats::Content;
    const formats::InputFormat* format =
        is_file(path) ? formats::recognise(InputFile::open(path), {Content::store, Content::job_table}) : nullptr;
    if (format == nullptr || format->content == Content::store) {
        return std::make_unique<Store>(path, Store::Access::read);
    }
    auto store = std::make_unique<Store>();
    StoreWriter writer(*store);
    for (const JobEntry& entry : read_job_table(read_file(path), path)) {
        writer.add(entry);
    }
    writer.commit();
    return store;
}

std::vector<std::string> checked_pattern_names(const Filter& filter, const Settings& settings) {
    std::vector<std::string> names =
        detect::pattern_names(detect::load_cards(KnowledgeFiles(settings.knowledge.value_or(""))));
    names.insert(names.end(), detect::storage_finding_ids.begin(), detect::storage_finding_ids.end());
    names.insert(names.end(), detect::measured_finding_ids.begin(), detect::measured_finding_ids.end());
    if (filter.since && filter.until && filter.since > filter.until) {
        throw usage_error("--since is after --until", "swap them");
    }
    check_choices("--pattern", filter.patterns, names);
    check_choices("--verdict", filter.verdicts, std::vector<std::string>(standing_names.begin(), standing_names.end()));
    return names;
}

SelectedJobs::SelectedJobs(const std::string& path, Filter wanted, bool anonymise, const Settings& settings)
    : filter(std::move(wanted)), patterns(checked_pattern_names(filter, settings)),
      cards(detect::load_all_cards(KnowledgeFiles(settings.knowledge.value_or("")))), store(open_fleet(path)),
      aliases(anonymise ? Aliases(*store) : Aliases()) {}

Stats SelectedJobs::stats(StatsRequest request, const std::string& sacct_path) const {
    request.filter = filter;
    request.cards = cards;
    std::optional<Accounting> accounting;
    if (!sacct_path.empty()) {
        request.accounting = &accounting.emplace(read_sacct(read_file(sacct_path), sacct_path));
    }
    return compute_stats(*store, request, aliases);
}

} // namespace iosage::fleet
