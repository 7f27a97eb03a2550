#include <fmt/format.h>

#include <algorithm>

#include "base/glob.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/units.h"
#include "detect/finding.h"

namespace iosage::detect {
namespace {

/// Either so many bytes, which weigh on a quota and on other users, or so much of the job's time.
bool is_heavy(const JobView& job, double bytes, double seconds, double least_seconds) {
    constexpr double least_share_of_run = 0.1;
    return bytes >= GiB ||
           seconds >= std::max(least_seconds, least_share_of_run * job.profile().job.runtime_seconds.value_or(0));
}

/// A log does not name the home, so this also knows the usual places: /home, /users, /u, /gpfs/home2, /global/u1.
bool is_in_home(std::string_view path, std::string_view home) {
    constexpr std::size_t deepest_home = 3;
    bool is_home = (home.size() > 1 && lies_in(path, home)) || lies_in(path, "/users") || lies_in(path, "/u") ||
                   matches_glob("/global/u#/*", path);
    std::size_t depth = 0;
    for (const std::string_view folder : split(folder_of_path(path), '/')) {
        // Such a folder in a home is mostly a link to another file system.
        if (contains(folder, "scratch") || folder == "work" || folder == "nobackup") {
            return false;
        }
        is_home = is_home || (depth++ <= deepest_home && (folder == "home" || matches_glob("home?", folder)));
    }
    return is_home;
}

/// One node writes it and reads it back, and then it is gone. A log does not show removals, so there the name must
/// tell.
bool is_temporary(const JobView& job, const FileUse& file) {
    const Profile& profile = job.profile();
    const double written = file.amounts[Amount::bytes_written];
    if (written == 0 || file.amounts[Amount::bytes] < 1.5 * written) {
        return false;
    }
    const std::span<const RankUse> uses = job.activity().uses_of(file);
    const bool is_one_rank = std::ranges::all_of(
        uses, [&](const RankUse& use) { return use.rank == uses[0].rank && use.rank != RankUse::everyone; });
    if (!is_one_rank && profile.job.processes > 1 && profile.job.nodes.size() != 1) {
        return false;
    }
    const std::string name = lower_case(base_name(file.name));
    return profile.events ? std::ranges::binary_search(profile.removed, file.id)
                          : name.starts_with("tmp") || is_among(name.substr(name.rfind('.') + 1), "tmp scr rwf");
}

/// Of the files on shared storage for which `test` holds, if they are heavy. `may_hold` spares most families the test.
template <class MayHold, class Test>
std::optional<Finding> heavy_files(JobView& job, double least_seconds, MayHold may_hold, Test test) {
    const Amounts& all = job.data().amounts;
    if (!is_heavy(job, all[Amount::bytes], job.data().call_seconds, least_seconds)) {
        return std::nullopt;
    }
    const std::vector<FileUse>& files = job.activity().files;
    std::vector<std::pair<double, FileList>> found;
    for (const Family& family : job.families()) {
        if (const FileUse& first = files[family.files[0]];
            family.role != FileRole::data || !may_hold(family, first) || !is_shared(job.file_system_of(first).kind)) {
            continue;
        }
        FileList members;
        std::ranges::copy_if(family.files, std::back_inserter(members), [&](auto file) { return test(files[file]); });
        if (!members.empty()) {
            found.emplace_back(family.amounts[Amount::top_layer_seconds], std::move(members));
        }
    }
    if (found.empty()) {
        return std::nullopt;
    }
    Finding finding = finding_on_costliest(job, std::move(found));
    finding.kind = FindingKind::storage;
    finding.precedence = Precedence::place;
    // Nothing has measured the other storage, so it is taken to be twice as fast.
    finding.excess = {.metadata = 0.5, .data = 0.5};
    finding.is_bounded = true;
    return is_heavy(job, finding.behaviour.amounts[Amount::bytes], finding.seconds, least_seconds)
               ? std::optional(std::move(finding))
               : std::nullopt;
}

std::optional<Finding> find_home_folder(JobView& job) {
    const std::string& home = job.profile().job.home;
    const auto lies_there = [&](const Family& /*all*/, const FileUse& first) {
        // Without a mount, a layout has shown that the path is a link to other storage.
        return is_in_home(first.name, home) && !job.profile().projection && !job.file_system_of(first).path.empty();
    };
    auto finding = heavy_files(job, 1, lies_there, [](const FileUse& /*any*/) { return true; });
    if (!finding) {
        return std::nullopt;
    }
    finding->id = home_folder_id;
    finding->title = "The job does heavy I/O in a home folder";
    std::vector<std::string> others;
    for (const FileSystem& system : job.file_systems().all()) {
        if (is_parallel(system.kind) && system.path != finding->place.mount &&
            !is_in_home(fmt::format("{}/", system.path), home)) {
            const bool is_scratch = contains(system.path, "scratch");
            others.insert(is_scratch ? others.begin() : others.end(),
                          fmt::format("{} ({})", system.path, title_of(system.kind)));
        }
    }
    if (others.empty()) {
        finding->by_design = "the job's nodes had no other parallel file system";
    } else {
        others.resize(std::min<std::size_t>(others.size(), 3));
        finding->evidence.push_back({"", "the job's nodes also had " + join(others, ", ")});
    }
    return finding;
}

std::optional<Finding> find_temporary_files(JobView& job) {
    const auto is_read_back = [](const Family& family, const FileUse& /*first*/) {
        const double written = family.amounts[Amount::bytes_written];
        return written > 0 && family.amounts[Amount::bytes] > written;
    };
    auto finding = heavy_files(job, 0.1, is_read_back, [&](const FileUse& file) { return is_temporary(job, file); });
    if (finding) {
        const double written = finding->behaviour.amounts[Amount::bytes_written];
        finding->id = temporary_files_id;
        finding->title = "Temporary files go to a shared file system";
        finding->evidence.push_back(
            {"bytes_written",
             fmt::format("{} were written and read back, each file on one node, {}", format_bytes(written),
                         job.profile().events ? "and then removed" : "under names of temporary files"),
             written});
    }
    return finding;
}

} // namespace

std::vector<Finding> find_misplaced_files(JobView& job) {
    std::vector<Finding> findings;
    for (const auto find : {find_temporary_files, find_home_folder}) {
        if (auto finding = find(job)) {
            findings.push_back(std::move(*finding));
        }
    }
    return findings;
}

} // namespace iosage::detect
