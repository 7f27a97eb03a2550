#include <cmath>

#include "base/calendar.h"
#include "export/records.h"
#include "export/writer.h"
#include "render/render.h"
#include "render/table_writer.h"

namespace iosage::exporting {
namespace {

using enum render::Column::Type;
using render::or_null;

std::vector<render::Column> columns_of(Content content) {
    if (!content) {
        return {{"systemcall"},
                {"type"},
                {"timestamp"},
                {"tid", integer},
                {"pid", integer},
                {"node"},
                {"descriptor", integer},
                {"path"},
                {"new_path"},
                {"offset", integer},
                {"size", integer},
                {"return_value"},
                {"file_path"},
                {"duration_ns", integer},
                {"layer"},
                {"rank", integer},
                {"count", integer},
                {"timestamp_ns", integer},
                {"session_name"}};
    }
    std::vector<render::Column> columns{{"timestamp"}, {"node"}};
    for (const std::string_view key : syscalls::usual_keys(*content)) {
        columns.push_back({std::string(key), real});
    }
    columns.insert(columns.end(), {{"timestamp_ns", integer}, {"session_name"}});
    return columns;
}

class EventTable final : public Writer {
public:
    EventTable(OutputFile& out, render::Format format, Content content)
        : rows_(render::TableWriter::open(out, format, columns_of(content))), content_(content) {}

    Written write(const Trace& trace, const formats::RunLabel& label) override {
        Written written{.warnings = trace.info().warnings};
        const std::string session = label.session();
        if (content_) {
            read_samples(trace, *content_, [&](const syscalls::Sample& sample) {
                std::vector<render::Cell> cells{times_.text_of(sample.time), or_null(sample.node)};
                for (const std::string_view key : syscalls::usual_keys(sample.kind)) {
                    cells.push_back(std::isnan(sample.value(key)) ? render::Cell() : sample.value(key));
                }
                cells.insert(cells.end(), {sample.time, session});
                rows_->write(cells);
                ++written.samples;
            });
            return written;
        }
        written.warnings = read_all_records(trace, [&](const CallRecord& record) {
            rows_->write({or_null(record.name), or_null(traits_.of(record.name).type), times_.text_of(record.time),
                          record.thread, record.process, or_null(record.node), record.descriptor, or_null(record.path),
                          or_null(record.new_path), record.offset, record.size, or_null(record.result),
                          or_null(record.file_path), record.duration, name_of(record.layer), record.rank, record.count,
                          record.time, session});
            ++written.calls;
        });
        return written;
    }

    void finish() override { rows_->finish(); }

private:
    std::unique_ptr<render::TableWriter> rows_;
    Content content_;
    TimeWriter times_;
    syscalls::TraitsCache traits_;
};

} // namespace

std::unique_ptr<Writer> event_table_writer(OutputFile& out, render::Format format, Content content) {
    return std::make_unique<EventTable>(out, format, content);
}

} // namespace iosage::exporting
