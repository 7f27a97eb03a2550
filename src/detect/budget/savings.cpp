#include "detect/budget/savings.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "detect/budget/excess.h"

namespace iosage::detect {
namespace {

constexpr std::size_t most_costly_files = 3;

void add_unexplained(const JobView& job, const Diagnosis& diagnosis, Savings& savings) {
    double left = std::min(job.io_seconds(), job.whole().call_seconds);
    const BudgetLine* lead = nullptr;
    for (const BudgetLine& line : diagnosis.budget.lines) {
        const Finding* finding = line.is_finding ? diagnosis.find(line.cause) : nullptr;
        if (line.cause == budget_cause::transfer || (finding != nullptr && finding->worth_changing)) {
            left -= line.seconds;
        } else if (lead == nullptr) {
            lead = &line;
        }
    }
    const double needed = diagnosis.budget.seconds_of(budget_cause::transfer);
    const bool matters = !is_little(job, left) && left > (near_factor - 1) * needed;
    if (lead != nullptr &&
        (diagnosis.verdict == Verdict::unexplained || (diagnosis.verdict != Verdict::healthy && matters))) {
        savings.unexplained = std::max(left, 0.0);
        savings.lead = lead->cause;
    }
}

/// A Python environment as a whole, since that is what one moves or packs. Other software by its folder.
std::string_view home_of_software(std::string_view path) {
    for (const std::string_view mark : {"/lib/python", "/lib64/python", "/site-packages/", "/dist-packages/"}) {
        if (const std::size_t at = path.find(mark); at != std::string_view::npos && at > 0) {
            return path.substr(0, at);
        }
    }
    return folder_of_path(path);
}

void keep_costliest(const JobView& job, std::vector<CostlyFiles>& found) {
    const double least = std::max(job.io_seconds() / 100, negligible_seconds);
    std::erase_if(found,
                  [&](const CostlyFiles& files) { return files.seconds < least || !files.path.starts_with('/'); });
    std::ranges::stable_sort(found, std::greater(), &CostlyFiles::seconds);
}

} // namespace

Savings total_savings(const JobView& job, const Diagnosis& diagnosis) {
    Savings savings;
    double largest = 0;
    for (const Finding& finding : diagnosis.findings) {
        if (!finding.worth_changing || !finding.symptom_of.empty() || finding.id.starts_with(slow_target_id)) {
            continue;
        }
        const double saving = std::min(finding.saving_seconds, diagnosis.budget.seconds_of(finding.id));
        const bool may_gain_nothing = finding.speedup && finding.speedup->lowest <= 1;
        savings.expected += saving;
        savings.least += may_gain_nothing ? 0 : least_part_of_saving * saving;
        if (saving > largest) {
            largest = saving;
            savings.cause = finding.id;
        }
    }
    savings.most = std::max(savings.expected, std::min(most_part_of_saving * savings.expected, job.io_seconds()));
    add_unexplained(job, diagnosis, savings);
    return savings;
}

std::vector<CostlyFiles> costliest_data(const JobView& job) {
    std::vector<std::pair<double, const Family*>> families;
    for (const Family& family : job.families()) {
        if (family.role == FileRole::data) {
            double seconds = 0;
            for (const std::uint32_t file : family.files) {
                seconds += job.paced_seconds(job.activity().files[file]);
            }
            families.emplace_back(seconds, &family);
        }
    }
    const auto rest = families.begin() + static_cast<std::ptrdiff_t>(std::min(families.size(), most_costly_files));
    std::ranges::partial_sort(families, rest, [](const auto& a, const auto& b) {
        return a.first > b.first || (a.first == b.first && a.second < b.second);
    });
    std::vector<CostlyFiles> found;
    for (const auto& [seconds, family] : std::ranges::subrange(families.begin(), rest)) {
        // A name takes long to make for a large family.
        found.push_back(
            {seconds >= job.io_seconds() / 100 ? display_name(job.activity(), family->files) : "", seconds});
    }
    // A data set may have a folder, and so a family, for each of its thousands of samples.
    std::string_view folder;
    double seconds = 0;
    const double least = rest == families.begin() ? 0 : (rest - 1)->first / 20;
    for (const auto& [own_seconds, family] : std::ranges::subrange(rest, families.end())) {
        const std::string_view name = job.activity().files[family->files[0]].name;
        if (own_seconds > least) {
            const std::string_view shared(folder.begin(), std::ranges::mismatch(folder, name).in1);
            folder = seconds == 0 ? name : shared;
            folder = folder.substr(0, folder.rfind('/') + 1);
            seconds += own_seconds;
        }
    }
    found.push_back({folder.size() > 1 ? std::string(folder) + '*' : "", seconds});
    keep_costliest(job, found);
    return found;
}

std::vector<CostlyFiles> costliest_software(const JobView& job) {
    std::map<std::string_view, double> homes;
    for (const FileUse& file : job.activity().files) {
        if (file.role == FileRole::software) {
            homes[home_of_software(file.name)] += job.paced_seconds(file);
        }
    }
    std::vector<CostlyFiles> found;
    found.reserve(homes.size());
    for (const auto& [home, seconds] : homes) {
        found.push_back({std::string(home), seconds});
    }
    keep_costliest(job, found);
    found.resize(std::min(found.size(), most_costly_files));
    return found;
}

} // namespace iosage::detect
