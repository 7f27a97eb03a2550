#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>

#include "base/csv.h"
#include "export/dump/dump_writer.h"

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
        const std::string start = fmt::format("{},{},{},", module_, record.rank, record.id);
        std::string end = ",";
        append_csv_row(end, std::array{record.name.value_or(""), record.mount_point, record.file_system});
        lines_.clear();
        for (const DumpedCounter& counter : record.counters) {
            lines_.append(start).append(counter.name).push_back(',');
            std::visit([&](const auto& value) { append_exact(value); }, counter.value);
            lines_ += end;
        }
        out_.write(lines_);
    }

    void totals(const std::vector<DumpedCounter>& counters) override {
        for (const DumpedCounter& counter : counters) {
            row({module_, counter.name,
                 std::visit([](const auto& value) { return fmt::to_string(value); }, counter.value)});
        }
    }

    void begin_trace(const darshan::DxtRecord& /*trace*/) override {}

    void segment(const darshan::DxtRecord& trace, const darshan::DxtSegment& segment) override {
        row({module_, std::to_string(trace.rank), std::to_string(trace.id),
             std::string(profile_.names.find(trace.id).value_or("")), trace.host, segment.is_write ? "write" : "read",
             segment.offset < 0 ? "" : std::to_string(segment.offset), std::to_string(segment.length),
             fmt::to_string(segment.start), fmt::to_string(segment.end),
             segment.thread ? std::to_string(*segment.thread) : ""});
    }

    void finish(const std::vector<std::string>& /*warnings*/) override {}

private:
    void append_exact(const std::string& text) { append_csv_cell(lines_, text); }
    void append_exact(double real) { fmt::format_to(std::back_inserter(lines_), FMT_COMPILE("{}"), real); }
    void append_exact(std::integral auto whole) {
        const fmt::format_int digits(whole);
        lines_.append(digits.data(), digits.size());
    }

    void row(std::initializer_list<std::string> cells) {
        lines_.clear();
        append_csv_row(lines_, {cells.begin(), cells.size()});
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
