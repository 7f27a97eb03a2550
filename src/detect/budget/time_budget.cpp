#include "detect/budget/time_budget.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/statistics.h"

namespace iosage::detect {
namespace {

/// A finding is a bit of a mask. Only slow targets can be more, and those that cost least then get no line.
constexpr std::size_t most_claimants = 32;

/// Files of one role and file system, which the same findings name.
struct FileGroup {
    FileRole role = FileRole::data;
    std::uint32_t findings = 0;
    FileList files;
    /// On the job's slowest rank.
    double paced_seconds = 0;
    const Family* costliest = nullptr;
};

class BudgetMaker {
public:
    BudgetMaker(JobView& job, std::vector<Finding>& findings) : job_(job) {
        for (Finding& finding : findings) {
            if (finding.by_design.empty()) {
                claimants_.push_back(&finding);
            }
        }
        std::ranges::stable_sort(claimants_, {}, [](const Finding* finding) {
            return std::tuple(!finding->worth_changing, finding->precedence, -finding->saving_seconds);
        });
        claimants_.resize(std::min(claimants_.size(), most_claimants));
        // A row for each finding: what it gets itself, and what each earlier one has taken from it.
        taken_.assign(claimants_.size() * claimants_.size(), 0);
        granted_.resize(claimants_.size());
    }

    TimeBudget make() && {
        std::vector<FileGroup> groups = group_files();
        // A line names the files of the first group that adds to it.
        std::ranges::stable_sort(groups, std::greater(), &FileGroup::paced_seconds);
        for (FileGroup& group : groups) {
            std::ranges::sort(group.files);
            split(group);
        }
        mark_symptoms();
        std::ranges::stable_sort(budget_.lines, std::greater(), &BudgetLine::seconds);
        return std::move(budget_);
    }

private:
    [[nodiscard]] std::vector<FileGroup> group_files() const {
        const std::vector<FileUse>& files = job_.activity().files;
        std::vector<std::uint32_t> masks(claimants_.empty() ? 0 : files.size());
        for (std::size_t number = 0; number < claimants_.size(); ++number) {
            for (const std::uint32_t file : claimants_[number]->members) {
                masks[file] |= 1U << number;
            }
        }
        std::map<std::tuple<FileRole, std::uint32_t, std::string_view>, FileGroup> groups;
        for (const Family& family : job_.families()) {
            const double seconds = family.amounts[Amount::top_layer_seconds];
            // Looking up each of a million families would take longer than all the rest.
            const bool is_placed = family.role == FileRole::data && seconds >= job_.io_seconds() / 1000;
            const std::string_view mount = is_placed ? job_.file_system_of(files[family.files[0]]).path : "";
            FileGroup* group = nullptr;
            for (const std::uint32_t file : family.files) {
                if (const std::uint32_t mask = masks.empty() ? 0 : masks[file];
                    group == nullptr || group->findings != mask) {
                    group = &groups.try_emplace({family.role, mask, mount}, FileGroup{family.role, mask}).first->second;
                    if (group->costliest == nullptr || seconds > group->costliest->amounts[Amount::top_layer_seconds]) {
                        group->costliest = &family;
                    }
                }
                group->files.push_back(file);
                group->paced_seconds += job_.paced_seconds(files[file]);
            }
        }
        std::vector<FileGroup> all;
        std::ranges::transform(groups, std::back_inserter(all), [](auto& entry) { return std::move(entry.second); });
        return all;
    }

    void add(std::string_view cause, double seconds, const FileGroup* files) {
        if (seconds <= 0) {
            return;
        }
        if (const auto line = std::ranges::find(budget_.lines, cause, &BudgetLine::cause);
            line != budget_.lines.end()) {
            line->seconds += seconds;
            return;
        }
        // A name takes long to make for a large family, and is only shown for a line that matters.
        const bool is_named = files != nullptr && files->role == FileRole::data && seconds >= job_.io_seconds() / 10 &&
                              cause != budget_cause::transfer;
        budget_.lines.push_back({std::string(cause), seconds, files == nullptr,
                                 is_named ? display_name(job_.activity(), files->costliest->files) : ""});
    }

    /// Returns the shares of the parts that the findings have taken. Two findings on the same part overlap.
    TimeParts claim(const FileGroup& group, const TimeParts& time, double scale) {
        TimeParts claimed;
        std::vector<TimeParts> granted(claimants_.size());
        for (std::size_t number = 0; number < claimants_.size(); ++number) {
            if ((group.findings >> number & 1U) == 0) {
                continue;
            }
            double* const row = &taken_[number * claimants_.size()];
            for (const auto part : time_parts) {
                const double wanted = claimants_[number]->excess.*part;
                granted[number].*part = std::max(0.0, wanted - claimed.*part);
                for (std::size_t earlier = 0; earlier < number; ++earlier) {
                    row[earlier] +=
                        time.*part * std::min(wanted, claimed.*part) * share_of(granted[earlier].*part, claimed.*part);
                }
                claimed.*part += granted[number].*part;
            }
            row[number] += time.within(granted[number]);
        }
        for (std::size_t number = 0; number < claimants_.size(); ++number) {
            granted_[number] += time.within(granted[number]) * scale;
        }
        return claimed;
    }

    void split(const FileGroup& group) {
        const bool is_plain = group.role != FileRole::data && job_.activity().sampled.empty();
        if (group.findings == 0 && (is_plain || group.paced_seconds == 0)) {
            add(group.role == FileRole::software ? budget_cause::software : budget_cause::console, group.paced_seconds,
                &group);
            return;
        }
        const Behaviour behaviour = job_.measure(group.files);
        const double scale = share_of(group.paced_seconds, behaviour.slowest_seconds);
        const TimeParts claimed = claim(group, behaviour.time, scale);
        TimeParts left;
        for (const auto part : time_parts) {
            left.*part = behaviour.time.*part * (1 - claimed.*part) * scale;
        }
        if (group.role != FileRole::data) {
            // Python's calls on its modules are part of its imports.
            const std::string_view software = left.conversion > 0 ? budget_cause::imports : budget_cause::software;
            add(group.role == FileRole::software ? software : budget_cause::console, left.sum(), &group);
            return;
        }
        // Idle ranks could share the work. Other processes need have nothing to do with it.
        const double processes = job_.activity().ranks_are_comparable ? behaviour.processes : behaviour.active_ranks;
        const Reference reference = reference_for(job_, group.files, behaviour, processes);
        // The bytes of a mapped file are unknown, and so is its rate.
        if (behaviour.time.faults <= behaviour.call_seconds / 10) {
            note(reference, group.paced_seconds * share_of(behaviour.call_seconds, behaviour.slowest_seconds));
        }
        const double transfer = std::min(left.data, reference.reference_seconds * scale);
        add(budget_cause::library, left.library, &group);
        add(budget_cause::conversion, left.conversion, &group);
        add(budget_cause::faults, left.faults, &group);
        add(budget_cause::gather, left.gather, &group);
        add(budget_cause::mpiio, left.mpiio, &group);
        add(budget_cause::metadata, left.metadata, &group);
        add(budget_cause::transfer, transfer, &group);
        add(budget_cause::unexplained, left.data - transfer, &group);
    }

    void note(const Reference& reference, double paced_seconds) {
        if (!budget_.reference && reference.bytes > 0) {
            budget_.reference = reference;
            budget_.reference->seconds = paced_seconds;
        } else if (budget_.reference && budget_.reference->mount == reference.mount) {
            budget_.reference->bytes += reference.bytes;
            budget_.reference->seconds += paced_seconds;
            budget_.reference->reference_seconds += reference.reference_seconds;
        }
    }

    void mark_symptoms() {
        std::vector<Finding*> causes = claimants_;
        for (std::size_t number = 0; number < claimants_.size(); ++number) {
            Finding& finding = *claimants_[number];
            const std::span<const double> row(&taken_[number * claimants_.size()], number + 1);
            const auto taker = static_cast<std::size_t>(std::ranges::max_element(row.first(number)) - row.begin());
            if (finding.worth_changing && row[number] < std::accumulate(row.begin(), row.end(), 0.0) / 2) {
                causes[number] = causes[taker];
                finding.symptom_of = causes[number]->id;
            }
            // What a symptom adds goes with the cause, whose change removes both.
            add(causes[number]->id, granted_[number], nullptr);
        }
    }

    JobView& job_;
    std::vector<Finding*> claimants_;
    std::vector<double> taken_;
    /// For each claimant, on the job's slowest rank.
    std::vector<double> granted_;
    TimeBudget budget_;
};

} // namespace

double TimeBudget::seconds_of(std::string_view cause) const {
    const auto line = std::ranges::find(lines, cause, &BudgetLine::cause);
    return line == lines.end() ? 0 : line->seconds;
}

TimeBudget draw_up_budget(JobView& job, std::vector<Finding>& findings) {
    return job.profile().has_durations ? BudgetMaker(job, findings).make() : TimeBudget();
}

} // namespace iosage::detect
