#pragma once

#include "base/statistics.h"
#include "detect/finding.h"

namespace iosage::detect {

/// Libraries go over headers and indexes twice as a matter of course.
inline constexpr double least_repeats = 2.5;
/// A number takes this much more room as text.
inline constexpr double text_per_byte = 3;

/// The sampled seconds of some files, on the rank that has the most of each kind.
struct LibraryTime {
    double calls = 0;
    double database = 0;
    double text = 0;
    double objects = 0;
    double compression = 0;
    /// Within printf and scanf, and so among the calls' own seconds.
    double timed_text = 0;
    /// A part of `calls`.
    double combining = 0;

    [[nodiscard]] double converting() const { return text + timed_text + objects; }
    [[nodiscard]] double all() const { return calls + database + text + objects + compression + timed_text; }
};

/// What some files show, from which their cause follows.
struct Signs {
    LibraryTime time;
    double files = 0;
    double bytes = 0;
    double size = 0;
    double opens = 0;
    double requests = 0;
    double ranks = 1;
    bool is_written = false;
    bool is_mapped = false;
    bool has_file_per_chunk = false;
    GzipFile gzip;
    /// In xz and bzip2.
    double slow_compression = 0;
    double run = 0;
    std::optional<DataSet> set;

    [[nodiscard]] double passes() const { return share_of(bytes, size); }
    [[nodiscard]] bool is_mostly(double seconds) const { return seconds >= time.all() / 2; }
};

/// A cause, and the seconds that the same work should take once it is removed.
struct Explanation {
    LibraryCause cause;
    double seconds_left;
};

LibraryTime library_time(const JobView& job, const FileList& files);
Signs signs_of(JobView& job, const FileList& files);

/// Empty if the library does no more than the job needs.
std::optional<Explanation> cause_of(const Signs& signs);

} // namespace iosage::detect
