#pragma once

#include <memory>

#include "base/output_file.h"
#include "core/events.h"
#include "export/dump/dump_rows.h"
#include "formats/darshan/dxt.h"
#include "render/format.h"

namespace iosage::exporting {

enum class DumpContent { records, totals, segments };

/// Receives a dump in order: the job, then each module's records, totals or DXT segments.
class DumpWriter {
public:
    DumpWriter() = default;
    DumpWriter(const DumpWriter&) = delete;
    DumpWriter& operator=(const DumpWriter&) = delete;
    virtual ~DumpWriter() = default;

    virtual void begin_module(Module module) = 0;
    virtual void record(const DumpedRecord& record) = 0;
    virtual void totals(const std::vector<DumpedCounter>& counters) = 0;
    virtual void begin_trace(const darshan::DxtRecord& /*trace*/) {}
    virtual void segment(const darshan::DxtRecord& trace, const darshan::DxtSegment& segment) = 0;
    virtual void finish(const std::vector<std::string>& /*warnings*/) {}
};

std::unique_ptr<DumpWriter> make_text_dump(OutputFile& out, const Profile& profile);
std::unique_ptr<DumpWriter> make_json_dump(OutputFile& out, const Profile& profile, DumpContent content);
std::unique_ptr<DumpWriter> make_csv_dump(OutputFile& out, const Profile& profile, DumpContent content);

struct DumpOptions {
    render::Format format = render::Format::text;
    DumpContent content = DumpContent::records;
    ModuleSet modules = ModuleSet::all();
    /// If set, it gives the name to print for the host of a DXT record, which the profile does not hold.
    std::function<std::string(std::string_view)> rename_host{};
};

/// Writes a job's records and returns all warnings about it. Segments are streamed from `log`.
std::vector<std::string> write_dump(OutputFile& out, const Profile& profile, const InputFile* log,
                                    const DumpOptions& options);

/// Streams a trace's calls, part by part, as tab-separated text, CSV or JSON. Returns the warnings about it.
std::vector<std::string> write_events(OutputFile& out, const Trace& trace, render::Format format);

} // namespace iosage::exporting
