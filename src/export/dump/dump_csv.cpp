#include <fmt/format.h>

#include "export/dump/dump.h"
#include "render/table_writer.h"

namespace iosage::exporting {
namespace {

/// A row per value, since modules have different counters.
class CsvDump final : public DumpWriter {
public:
    CsvDump(OutputFile& out, const Profile& profile, DumpContent content) : out_(out), profile_(profile) {
        if (content == DumpContent::records) {
            row({"module", "rank", "record_id", "counter", "value", "file", "mount_point", "file_system"});
        } else if (content == DumpContent::totals) {
            row({"module", "counter", "value"});
        } else {
            row({"module", "rank", "record_id", "file", "host", "operation", "offset", "length", "start_seconds",
                 "end_seconds", "thread"});
        }
    }

    void begin_module(Module module) override { module_ = info(module).name; }

    void record(const DumpedRecord& record) override {
        // All that stands between two counters, the end of a row and the start of the next, is escaped once.
        const std::string start = fmt::format("{},{},{},", module_, record.rank, record.id);
        std::string between = ",";
        render::append_csv_row(between, {record.name, record.mount_point, record.file_system});
        between += start;
        lines_ = start;
        for (const DumpedCounter& counter : record.counters) {
            append_counter(lines_, counter);
            lines_ += between;
        }
        out_.write(lines_.erase(lines_.size() - start.size()));
    }

    void totals(const std::vector<DumpedCounter>& counters) override {
        for (const DumpedCounter& counter : counters) {
            lines_ = module_ + ',';
            append_counter(lines_, counter);
            out_.write(lines_ + '\n');
        }
    }

    void segment(const darshan::DxtRecord& trace, const darshan::DxtSegment& segment) override {
        row({module_, trace.rank, trace.id, profile_.names.find(trace.id), trace.host,
             segment.is_write ? "write" : "read", segment.offset < 0 ? render::Cell() : segment.offset, segment.length,
             segment.start, segment.end, segment.thread});
    }

private:
    static void append_counter(std::string& out, const DumpedCounter& counter) {
        out.append(counter.name).push_back(',');
        std::visit([&](const auto& value) { render::append_csv_cell(out, value); }, counter.value);
    }

    void row(render::Cells cells) {
        lines_.clear();
        render::append_csv_row(lines_, cells);
        out_.write(lines_);
    }

    OutputFile& out_;
    const Profile& profile_;
    std::string module_;
    std::string lines_;
};

} // namespace

std::unique_ptr<DumpWriter> make_csv_dump(OutputFile& out, const Profile& profile, DumpContent content) {
    return std::make_unique<CsvDump>(out, profile, content);
}

} // namespace iosage::exporting
