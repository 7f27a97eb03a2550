#pragma once

#include <memory>

#include "base/output_file.h"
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

} // namespace iosage::exporting
