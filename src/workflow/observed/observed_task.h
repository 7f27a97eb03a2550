#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <string_view>

#include "formats/workflow/workflow.h"

namespace iosage::workflow {

struct TimeSpan {
    double first = std::numeric_limits<double>::infinity();
    double last = -std::numeric_limits<double>::infinity();

    [[nodiscard]] bool is_empty() const { return first > last; }
    [[nodiscard]] double length() const { return is_empty() ? 0 : last - first; }
    void cover(TimeSpan other) {
        first = std::min(first, other.first);
        last = std::max(last, other.last);
    }
};

/// What one worker, a rank or a thread, did to one file.
struct FileAccess {
    std::string path;
    std::int64_t worker = 0;
    /// Above 1 where a log has summed all ranks up.
    double workers = 1;
    double bytes_read = 0;
    double bytes_written = 0;
    double requests = 0;
    double metadata_calls = 0;
    /// For several workers, the slowest one's.
    double seconds = 0;
    double metadata_seconds = 0;
    /// The end of what was read and of what was written; 0 if offsets are unknown.
    double read_extent = 0;
    double write_extent = 0;
    TimeSpan reading{};
    TimeSpan writing{};
    /// It was opened, used or removed, and not only looked for.
    bool exists = false;
    bool appends = false;
    bool is_collective = false;

    [[nodiscard]] double bytes() const { return bytes_read + bytes_written; }
    void add(const FileAccess& other);
};

/// A job or a command as its log or trace shows it, before it has a stage and a place in the graph.
struct ObservedTask {
    Task task;
    std::string command;
    /// The command of the script that started it, unless that is the pipeline's own.
    std::string script;
    /// Under Snakemake, the life of the shell that runs its whole job.
    TimeSpan job{};
    double processes = 1;
    std::optional<double> runnable_seconds;
    bool has_durations = true;
    /// Its log is damaged, so that sums over what is left would be too low.
    bool lacks_records = false;
    /// Its times may be early by this much, as old logs give a job's start in whole seconds.
    double clock_error = 0;
    std::vector<FileAccess> accesses;
};

/// Not a stream, a device, a library or a module.
bool is_data_file(std::string_view path);

/// A stream's calls reach the system only when its buffer is full.
double requests_of_stream(double calls, double bytes);

/// Sums each task's accesses up into its bytes, requests and `calls`, unless it lacks records.
void total_all_calls(std::span<ObservedTask> tasks);

/// Gives each task its inputs, its outputs, and as parents those that wrote what it read. A file that is written
/// anew is another file from then on. The graph has no cycle.
std::vector<File> derive_dataflow(std::span<ObservedTask> tasks);

} // namespace iosage::workflow
