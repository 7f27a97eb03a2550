#include "workflow/observed/observed_task.h"

#include <cmath>
#include <map>
#include <unordered_set>

#include "base/statistics.h"
#include "base/text.h"
#include "base/units.h"
#include "core/file_family.h"

namespace iosage::workflow {
namespace {

bool has_checkpoint_name(std::string_view path) {
    const std::string name = lower_case(base_name(path));
    const std::string folder = lower_case(base_name(folder_of_path(path)));
    const auto says_so = [&](std::string_view word) { return contains(name, word) || folder == word; };
    return std::ranges::any_of(
        std::array{"checkpoint", "checkpoints", "ckpt", "chkpt", "restart", ".chk", ".cpt", ".rst"}, says_so);
}

/// One worker's writes to one family of files.
struct Series {
    double passes = 0;
    double files = 0;
    double read_files = 0;
    double bytes = 0;
    double largest = 0;
    double seconds_at_work = 0;
    TimeSpan span;
    bool is_named = false;

    void add(const FileAccess& access, bool is_read) {
        const bool is_rewritten =
            !access.appends && access.write_extent > 0 && access.bytes_read < 2 * access.write_extent;
        const double times = is_rewritten ? std::max(1.0, std::round(access.bytes_written / access.write_extent)) : 1;
        passes += times;
        ++files;
        read_files += is_read ? 1 : 0;
        bytes += access.bytes_written;
        largest = std::max(largest, access.bytes_written / times);
        seconds_at_work += access.writing.length();
        span.cover(access.writing);
        is_named = is_named || has_checkpoint_name(access.path);
    }

    /// By its name; or the same file is written over and over; or files of one size come at intervals and are never
    /// read.
    [[nodiscard]] bool is_checkpoints() const {
        // Two of a kind are not yet a series.
        constexpr double fewest = 3;
        const bool is_even = bytes / passes >= 256 * KiB && bytes / passes > 0.7 * largest;
        const bool is_idle_series = files >= fewest && read_files <= 1 && seconds_at_work < 0.8 * span.length();
        return is_named || (is_even && (passes >= fewest * files || is_idle_series));
    }
};

void find_checkpoints(const ObservedTask& observed, const std::unordered_set<std::string_view>& read_paths,
                      CallTotals& totals) {
    std::map<std::pair<std::uint64_t, std::int64_t>, Series> families;
    for (const FileAccess& access : observed.accesses) {
        if (access.bytes_written > 0) {
            families[{family_key(access.path), access.worker}].add(access, read_paths.contains(access.path));
        }
    }
    for (const auto& [key, series] : families) {
        if (series.is_checkpoints()) {
            totals.checkpoints = std::max(totals.checkpoints, series.passes);
            totals.checkpoint_bytes += series.bytes;
        }
    }
}

void compare_workers(const ObservedTask& observed, CallTotals& totals) {
    std::map<std::int64_t, FileAccess> workers;
    FileAccess everyone;
    for (const FileAccess& access : observed.accesses) {
        (access.worker < 0 ? everyone : workers[access.worker]).add(access);
    }
    FileAccess slowest;
    double bytes = everyone.bytes();
    for (const auto& [worker, sum] : workers) {
        slowest = sum.seconds > slowest.seconds || slowest.bytes() == 0 ? sum : slowest;
        bytes += sum.bytes();
    }
    // What every rank does, such as reading its settings, makes none of them a worker.
    const double negligible_seconds = 0.02 * std::max(slowest.bytes(), everyone.bytes() / everyone.workers);
    const double shared_bytes = everyone.bytes() / everyone.workers;
    std::vector<double> others_bytes;
    std::vector<double> others_seconds;
    for (const auto& [worker, sum] : workers) {
        if (sum.bytes() > negligible_seconds && sum.seconds < slowest.seconds) {
            others_bytes.push_back(sum.bytes());
            others_seconds.push_back(sum.seconds);
        }
    }
    totals.seconds = slowest.seconds + everyone.seconds;
    totals.metadata_seconds = slowest.metadata_seconds + everyone.metadata_seconds;
    totals.io_processes =
        std::max(static_cast<double>(others_bytes.size() + 1), everyone.bytes() > 0.1 * bytes ? everyone.workers : 1);
    if (const std::optional<double> typical = median(others_bytes)) {
        totals.imbalance = (slowest.bytes() + shared_bytes) / (*typical + shared_bytes);
        totals.straggler_seconds = slowest.seconds - median(others_seconds).value_or(0);
    }
}

void total_calls(ObservedTask& observed, const std::unordered_set<std::string_view>& read_paths) {
    FileAccess all;
    CallTotals totals{.processes = observed.processes, .runnable_seconds = observed.runnable_seconds};
    std::map<std::string_view, bool> holds_data;
    for (const FileAccess& access : observed.accesses) {
        all.add(access);
        if (access.exists || access.bytes() > 0) {
            holds_data[access.path] |= access.bytes() > 0;
        }
    }
    for (const FileAccess& access : observed.accesses) {
        holds_data.erase(folder_of_path(access.path));
    }
    totals.empty_files =
        static_cast<double>(std::ranges::count_if(holds_data, [](const auto& entry) { return !entry.second; }));
    totals.metadata_calls = all.metadata_calls;
    compare_workers(observed, totals);
    find_checkpoints(observed, read_paths, totals);
    totals.seconds = observed.has_durations ? totals.seconds : std::nullopt;
    observed.task.bytes_read = all.bytes_read;
    observed.task.bytes_written = all.bytes_written;
    observed.task.requests = all.requests;
    observed.task.calls = totals;
}

} // namespace

void total_all_calls(std::span<ObservedTask> tasks) {
    std::unordered_set<std::string_view> read_paths;
    for (const ObservedTask& observed : tasks) {
        for (const FileAccess& access : observed.accesses) {
            if (access.bytes_read > 0) {
                read_paths.insert(access.path);
            }
        }
    }
    for (ObservedTask& observed : tasks) {
        if (!observed.lacks_records) {
            total_calls(observed, read_paths);
        }
    }
}

} // namespace iosage::workflow
