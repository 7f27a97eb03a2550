#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "detect/card.h"
#include "detect/detector.h"

namespace iosage::detect {

/// A smaller part of the run is lost in the noise between two runs.
inline constexpr double negligible_share_of_run = 0.02;
/// No run is so short that less is worth a change.
inline constexpr double negligible_seconds = 0.02;

/// A job that could gain less than this by perfect I/O is healthy, however slow its I/O is.
inline constexpr double little_share_of_run = 0.1;
inline constexpr double little_seconds = 0.25;
bool is_little(const JobView& job, double seconds);

/// More names would not be read, and each family is put to the classifier again.
inline constexpr std::size_t most_named_families = 8;

/// A family of files, as a finding names it.
struct NamedFiles {
    std::string pattern;
    std::size_t count = 0;
    double bytes = 0;
    /// Its bytes move unseen.
    bool is_mapped = false;
};

/// A place in the program that makes a finding's calls.
struct CallSite : SourcePlace {
    /// Of the sampled time in the finding's files.
    double share = 0;
    /// It takes no time itself, and sets the chunks that make the other places slow.
    bool sets_layout = false;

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
    pattern,  ///< The detector's verdict.
    storage,  ///< Measured directly, from where the files lie and how they are striped.
    measured, ///< Arithmetic on the counters and timers.
};
inline constexpr std::array<std::string_view, 3> finding_kind_names{"pattern", "storage", "measured"};

/// The HDF5 data set in which a finding's files spend the most time.
struct DataSet {
    std::string name;
    /// In elements, in the order of H5Pset_chunk; empty unless it is chunked.
    std::vector<std::int64_t> chunk;
    double element_bytes = 0;
    bool asks_for_collective = false;
    /// Only our own traces have the rest. The filters' names are as h5py has them.
    std::vector<std::int64_t> shape{};
    std::vector<std::string> filters{};
    std::optional<double> cache_bytes{};
    /// Of one typical call: the box around what it selects, the bytes of that, and the chunks that it touches.
    std::vector<std::int64_t> accessed{};
    double bytes_per_call = 0;
    double chunks_per_call = 0;
    /// What those chunks hold, or without chunks the part of the file that the call spans.
    double touched_bytes = 0;
    bool is_written = false;

    /// Empty unless it is chunked.
    [[nodiscard]] std::optional<double> chunk_bytes() const;
    /// The bytes that a call touches for each that it asks for.
    [[nodiscard]] double amplification() const { return bytes_per_call > 0 ? touched_bytes / bytes_per_call : 0; }
};

/// Why time goes into a library or a mapped file.
enum class LibraryCause : std::uint8_t {
    text,
    objects,
    chunks_again,
    small_chunks,
    small_calls,
    flushes,
    many_files,
    combining,
    reopening,
    rereading,
    rewriting,
    gzip_level,
    slow_compressor,
    futile_compression,
    startup,
    syncs,
    faults,
};
inline constexpr std::array<std::string_view, 17> library_cause_names{
    "text",      "objects",   "chunks_again", "small_chunks", "small_calls", "flushes",         "many_files",
    "combining", "reopening", "rereading",    "rewriting",    "gzip_level",  "slow_compressor", "futile_compression",
    "startup",   "syncs",     "faults"};

constexpr std::string_view name_of(std::optional<LibraryCause> cause) {
    return cause ? library_cause_names[static_cast<std::size_t>(*cause)] : "";
}

/// Of the whole job, after a change.
struct Speedup {
    double expected = 1;
    double lowest = 1;
    double highest = 1;
};

/// Where findings account for the same seconds, the one that comes first here is the cause of the others.
enum class Precedence : std::uint8_t {
    slow_target,
    stragglers,
    intermediate,
    library,
    one_stripe,
    rewrites,
    waste,
    files,
    sharing,
    small_collectives,
    order,
    requests,
    metadata,
    contention,
    imbalance,
    collective,
    rest_of_library,
    place,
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
    /// The shares of its files' time that it accounts for.
    TimeParts excess;
    Precedence precedence = Precedence::requests;
    /// The part of that time which its change is expected to remove.
    double efficacy = 1;
    /// The change spares no time outside the calls that were timed.
    bool is_bounded = false;
    double saving_seconds = 0;
    /// Empty if nothing supports a forecast.
    std::optional<Speedup> speedup;
    /// Empty unless all that the change can save was measured.
    std::optional<double> max_speedup;
    /// The id of the finding that accounts for most of the same seconds; empty for a cause.
    std::string symptom_of;
    /// Of stragglers, the slowest first.
    std::vector<std::int64_t> slow_ranks;
    /// Theirs, if a trace shows that some node has none of them.
    std::vector<std::string> slow_nodes;
    std::optional<DataSet> data_set;
    /// The one through which most of its files' time passes; empty unless samples show one.
    std::string library;
    std::optional<LibraryCause> library_cause;
    /// What else it costs that the log cannot show; empty if nothing.
    std::string unseen_cost;
    /// 0 unless its bytes give a bound.
    double most_unseen_seconds = 0;
    /// When in the run it happens, in words; empty if the input does not show that.
    std::string when;
    bool worth_changing = true;
    /// Why the application is meant to work this way; empty if it is not known to be.
    std::string by_design;
    /// The ids of findings on some of the same files, whose seconds overlap with these.
    std::vector<std::string> related;

    /// All the evidence in one sentence.
    [[nodiscard]] std::string evidence_text() const;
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

inline constexpr std::string_view stragglers_id = "stragglers";
inline constexpr std::string_view contention_id = "shared_file_contention";
inline constexpr std::string_view rewrites_id = "read_modify_write";
inline constexpr std::string_view collective_id = "collective_overhead";
inline constexpr std::string_view library_id = "library_overhead";
inline constexpr std::string_view mapped_id = "mapped_file";
inline constexpr std::string_view intermediate_id = "intermediate_files";
inline constexpr std::array measured_finding_ids{stragglers_id, contention_id, rewrites_id,    collective_id,
                                                 library_id,    mapped_id,     intermediate_id};

/// Ranks that take several times as long as the others for the same reads and writes.
std::optional<Finding> find_stragglers(JobView& job);
/// Files that several nodes write into each other's blocks, far below the reference.
std::optional<Finding> find_contention(JobView& job);
/// Files that a library reads piece by piece, only to write them.
std::optional<Finding> find_rewrites(JobView& job);
/// Collective calls that take far longer than the storage calls beneath them.
std::optional<Finding> find_collective_overhead(JobView& job);

/// The costliest cause of time inside I/O libraries and Python's imports.
std::optional<Finding> find_library_overhead(JobView& job);
/// Page faults and syncs in mapped files that take far longer than one pass over them would.
std::optional<Finding> find_mapped_files(JobView& job);
/// Files that only carry data from one command of a script to the next.
std::optional<Finding> find_intermediate_files(JobView& job);

/// The one that samples show the most in these files; null if none.
const Library* main_library(const JobView& job, const FileList& files);

/// The file system's block for the first of the files, if the log has it.
std::optional<double> block_bytes(const JobView& job, const FileList& files);

/// The costliest of these files that the tracer has noted.
std::optional<DataSet> noted_data_set(const JobView& job, const FileList& files);
/// Names the finding's costliest data set, if the log has HDF5 records or the trace has noted it.
void add_data_set(const JobView& job, Finding& finding);

/// Finds the files behind a detected pattern, the evidence for it and its seconds.
Finding explain_pattern(JobView& job, const Observation& observation, const Detector& detector, const Card& card,
                        double threshold);

/// Starts a finding on groups of files, most affected first: names them and measures them together.
Finding finding_on(JobView& job, const std::vector<FileList>& groups);
/// The same for groups in any order, each with its seconds.
Finding finding_on_costliest(JobView& job, std::vector<std::pair<double, FileList>> found);

/// Starts a measured finding on the costly data families that `show` it; empty if none does. `could_show` is a quick
/// test of one file, and only those that pass it are measured.
std::optional<Finding> measured_finding(JobView& job, std::string_view id, bool (*could_show)(const FileUse&),
                                        const std::function<bool(const FileList&, const Behaviour&)>& show);

} // namespace iosage::detect
