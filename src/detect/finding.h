#pragma once

#include <optional>
#include <string>
#include <vector>

#include "detect/card.h"
#include "detect/detector.h"

namespace iosage::detect {

/// A smaller part of the run is lost in the noise between two runs.
inline constexpr double negligible_share_of_run = 0.02;

/// A family of files, as a finding names it.
struct NamedFiles {
    std::string pattern;
    std::size_t count = 0;
    double bytes = 0;
};

/// A place in the program that makes a finding's calls.
struct CallSite {
    /// The source file as the compiler saw it, or without debug information the program or library.
    std::string file;
    /// 0 without debug information.
    int line = 0;
    std::string function{};
    /// Of the sampled time in the finding's files.
    double share = 0;

    /// "checkpoint.c:42, in save", or "save, in libsolver.so".
    [[nodiscard]] std::string describe() const {
        const std::string name = file.substr(file.rfind('/') + 1);
        if (line == 0) {
            return function + ", in " + name;
        }
        return name + ':' + std::to_string(line) + (function.empty() ? "" : ", in " + function);
    }
};

/// Where the file lies that moved the most of a finding's bytes.
struct FilePlace {
    std::string mount;
    StorageKind kind = StorageKind::unknown;
    /// Empty unless the input has its layout.
    std::optional<std::int64_t> stripe_count{};
    std::optional<std::int64_t> stripe_size{};
};

enum class FindingKind {
    pattern, ///< The detector's verdict.
    storage, ///< Measured directly, from where the files lie and how they are striped.
};

struct Finding {
    /// Unique within a diagnosis, and the same from run to run.
    std::string id;
    FindingKind kind = FindingKind::pattern;
    std::optional<std::string> pattern;
    std::optional<double> probability;
    std::string title;

    /// The most affected first. A long list ends in one entry for the rest.
    std::vector<NamedFiles> files;
    /// Indices into the job's Activity, sorted.
    FileList members;
    Behaviour behaviour;
    FilePlace place;
    std::vector<std::int64_t> storage_targets;
    std::vector<Evidence> evidence;
    /// The costliest first; empty unless the trace has call stacks.
    std::vector<CallSite> call_sites;

    /// Its part of the job's I/O time.
    double seconds = 0;
    /// The job's speed-up if that time vanished. Empty if the log does not bound the cost.
    std::optional<double> max_speedup;
    /// What else it costs that the log cannot show; empty if nothing.
    std::string unseen_cost;
    /// When in the run it happens, in words; empty if the input does not show that.
    std::string when;
    bool worth_changing = true;
    /// Why the application is meant to work this way; empty if it is not known to be.
    std::string by_design;
    /// The ids of findings on some of the same files, whose seconds overlap with these.
    std::vector<std::string> related;
};

inline constexpr std::string_view one_stripe_id = "single_stripe";

/// The large shared files that lie on a single storage target, if there are any.
std::optional<Finding> find_one_stripe_files(JobView& job);

inline constexpr std::string_view slow_target_id = "slow_storage_target";

/// Storage targets whose files are far slower than similar files on other targets, beyond what chance explains.
std::vector<Finding> find_slow_targets(JobView& job);

inline constexpr std::string_view home_folder_id = "home_folder";
inline constexpr std::string_view temporary_files_id = "temporary_files";

inline constexpr std::array storage_finding_ids{one_stripe_id, slow_target_id, home_folder_id, temporary_files_id};

/// Heavy I/O in a home folder, and temporary files on a shared file system that one node alone uses.
std::vector<Finding> find_misplaced_files(JobView& job);

/// Finds the files behind a detected pattern, the evidence for it and its seconds.
Finding explain_pattern(JobView& job, const Observation& observation, const Detector& detector, const Card& card,
                        double threshold);

/// Starts a finding on groups of files, most affected first: names them and measures them together.
Finding finding_on(JobView& job, const std::vector<FileList>& groups);

} // namespace iosage::detect
