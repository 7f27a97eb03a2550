#include "export/dump/event_table.h"

#include <cmath>

#include "base/calendar.h"
#include "export/records.h"
#include "render/row_writer.h"

namespace iosage::exporting {
namespace {

using enum render::TypedColumn::Type;

std::vector<render::TypedColumn> columns_of(Content content) {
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
    std::vector<render::TypedColumn> columns{{"timestamp"}, {"node"}};
    for (const std::string_view key : syscalls::usual_keys(*content)) {
        columns.push_back({std::string(key), real});
    }
    columns.insert(columns.end(), {{"timestamp_ns", integer}, {"session_name"}});
    return columns;
}

class EventTable final : public Writer {
public:
    EventTable(OutputFile& out, render::Format format, Content content)
        : rows_(render::RowWriter::open(out, format, columns_of(content))), content_(content),
          row_(columns_of(content).size()) {}

    Written write(const Trace& trace, const formats::RunLabel& label) override {
        Written written{.warnings = trace.info().warnings};
        row_.back() = label.session();
        if (content_) {
            read_samples(trace, *content_, [&](const syscalls::Sample& sample) {
                put(times_.text_of(sample.time), sample.node);
                for (const std::string_view key : syscalls::usual_keys(sample.kind)) {
                    row_[next_++] = std::isnan(sample.value(key)) ? sqlite::Value() : sample.value(key);
                }
                end_row(sample.time, written.samples);
            });
            return written;
        }
        written.warnings = read_all_records(trace, [&](const CallRecord& record) {
            put(record.name, traits_.of(record.name).type, times_.text_of(record.time),
                std::optional<std::int64_t>(record.thread), record.process, record.node, record.descriptor, record.path,
                record.new_path, record.offset, record.size, record.result, record.file_path, record.duration,
                name_of(record.layer), record.rank, std::optional(record.count));
            end_row(record.time, written.calls);
        });
        return written;
    }

    void finish() override { rows_->finish(); }

private:
    void put(const auto&... values) { (set(row_[next_++], values), ...); }

    static void set(sqlite::Value& cell, std::optional<std::int64_t> number) {
        cell = number ? *number : sqlite::Value();
    }

    /// The cell keeps its memory from row to row.
    static void set(sqlite::Value& cell, std::string_view value) {
        if (auto* kept = std::get_if<std::string>(&cell); kept != nullptr && !value.empty()) {
            kept->assign(value);
        } else {
            cell = value.empty() ? sqlite::Value() : std::string(value);
        }
    }

    void end_row(Nanoseconds time, std::uint64_t& count) {
        row_[std::exchange(next_, 0)] = time;
        rows_->write(row_);
        ++count;
    }

    std::unique_ptr<render::RowWriter> rows_;
    Content content_;
    sqlite::Row row_;
    std::size_t next_ = 0;
    TimeWriter times_;
    syscalls::TraitsCache traits_;
};

} // namespace

std::unique_ptr<Writer> event_table_writer(OutputFile& out, render::Format format, Content content) {
    return std::make_unique<EventTable>(out, format, content);
}

} // namespace iosage::exporting
