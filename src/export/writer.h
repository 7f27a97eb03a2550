#pragma once

#include <memory>

#include "base/output_file.h"
#include "formats/run_label.h"
#include "formats/syscalls/samples.h"
#include "render/format.h"

namespace iosage::exporting {

/// Writes one run after another.
class Writer {
public:
    Writer() = default;
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;
    virtual ~Writer() = default;

    struct Written {
        std::uint64_t calls = 0;
        std::uint64_t samples = 0;
        std::vector<std::string> warnings{};
    };

    virtual Written write(const Trace& trace, const formats::RunLabel& label) = 0;
    /// The output is then ready to be committed.
    virtual void finish() {}
};

/// What one file holds: the samples of this kind, or without one the calls.
using Content = std::optional<syscalls::SampleKind>;

/// One array, as a system-call study has for each process.
std::unique_ptr<Writer> json_writer(OutputFile& out, Content content, bool names_runs);
std::unique_ptr<Writer> json_lines_writer(OutputFile& out, Content content);
/// APPLICATION/CASE/RUN/tracer/PID.json below the folder, beside dstat/ and nvidia/. All files appear together on
/// `finish`, in the place of an earlier export of those runs.
std::unique_ptr<Writer> json_folder_writer(std::string folder, unsigned threads);
/// Chrome's trace events, which Perfetto reads.
std::unique_ptr<Writer> chrome_writer(OutputFile& out);

/// A row for each call or sample, as CSV or Parquet.
std::unique_ptr<Writer> event_table_writer(OutputFile& out, render::Format format, Content content);

} // namespace iosage::exporting
