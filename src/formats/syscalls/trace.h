#pragma once

#include "formats/syscalls/call_record.h"
#include "formats/syscalls/trace_file.h"

namespace iosage::syscalls {

/// The files of one run: a log for each thread or JSON for each process, and the nodes' samples.
/// Each process is a part, with its threads merged by time.
class SyscallTrace final : public Trace {
public:
    /// Throws if the files hold neither a call nor a sample.
    SyscallTrace(std::vector<TraceFile> files, std::string source);

    [[nodiscard]] std::vector<std::string> files() const override;
    [[nodiscard]] std::size_t part_count() const override { return parts_.size(); }
    PartReport read_part(std::size_t part, Catalogue& catalogue, const EventSink& sink) const override;

    /// The same calls as the files have them, with their `file_path` resolved.
    PartReport read_records(std::size_t part, const RecordSink& sink) const;
    [[nodiscard]] const std::vector<TraceFile>& sample_files() const { return sample_files_; }

private:
    struct CallFile {
        TraceFile file;
        Nanoseconds first_time = 0;
        std::int64_t process = 0;
    };

    /// Returns the times of the first call and the last.
    std::optional<std::pair<Nanoseconds, Nanoseconds>> index_calls(const std::vector<TraceFile>& files);
    std::optional<std::pair<Nanoseconds, Nanoseconds>> check_samples();

    /// Each by its first time.
    std::vector<std::vector<CallFile>> parts_;
    std::vector<TraceFile> sample_files_;
};

/// A run's folder has tracer/ or trace/, dstat/ or nvidia/ with such files in it.
bool is_run_folder(const std::string& folder);
std::unique_ptr<Trace> open_run(const std::string& folder);
/// Whether a file holds the calls of one process or thread.
bool is_part(const std::string& path);
/// Files that hold neither calls nor samples are left out with a warning.
std::unique_ptr<Trace> open_files(const std::vector<formats::LazyFile>& given, std::string source);

} // namespace iosage::syscalls
