#include "explore/aggregate/diagnosed_aggregate.h"

#include <algorithm>
#include <set>

#include "core/summarise/profile_builder.h"

namespace iosage::explore {

SummedTrace sum_up_trace(const Trace& trace, const Binning& binning, unsigned threads) {
    AggregateBuilder cells(binning);
    ProfileBuilder counters;
    const ScanResult scanned = scan(trace, {cells.observer(), counters.observer()}, threads);
    return {cells.build(scanned, threads), counters.build(scanned)};
}

void attach_diagnosis(Aggregate& aggregate, const detect::JobView& job, detect::Diagnosis diagnosis) {
    const std::vector<std::string>& names = aggregate.names.files;
    for (detect::Finding& finding : diagnosis.findings) {
        detect::FileList files;
        for (const std::uint32_t member : finding.worth_changing ? finding.members : detect::FileList()) {
            const detect::FileUse& file = job.activity().files[member];
            // The events have the name that it was written under.
            const std::string own = job.profile().final_names.contains(file.id)
                                        ? std::string(job.profile().names.find(file.id).value_or(""))
                                        : detect::display_name(file);
            const std::string name = own == unnamed_file ? "" : own;
            if (const auto found = std::ranges::lower_bound(names, name); found != names.end() && *found == name) {
                files.push_back(static_cast<std::uint32_t>(found - names.begin()));
            }
        }
        std::ranges::sort(files);
        finding.members = std::move(files);
    }
    aggregate.diagnosis = std::move(diagnosis);
}

CellList cells_of_finding(const Aggregate& aggregate, const detect::Finding& finding, EventLayer layer) {
    std::vector<bool> is_member(aggregate.names.files.size());
    for (const std::uint32_t file : finding.members) {
        is_member.at(file) = true;
    }
    const std::set<std::int64_t> slow_ranks(finding.slow_ranks.begin(), finding.slow_ranks.end());
    const bool is_about_data = finding.excess.data > 0 || finding.excess.metadata == 0;
    CellList cells;
    for (std::uint32_t index = 0; index < aggregate.cells.size(); ++index) {
        const Cell& cell = aggregate.cells[index];
        const Call& call = aggregate.call_of(cell);
        const bool is_data = (is_transfer(call.operation) && !cell.kind.has_failed()) ||
                             call.operation == Operation::sync || call.operation == Operation::flush;
        if (is_member[cell.file] && (is_storage(layer) ? is_storage(call.layer) : call.layer == layer) &&
            (is_data ? is_about_data : finding.excess.metadata > 0) &&
            (slow_ranks.empty() || slow_ranks.contains(aggregate.process_of(cell).rank.value_or(-1)))) {
            cells.push_back(index);
        }
    }
    return cells;
}

} // namespace iosage::explore
