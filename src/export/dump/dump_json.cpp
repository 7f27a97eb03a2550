#include "base/json_writer.h"
#include "export/dump/dump.h"
#include "render/render.h"

namespace iosage::exporting {
namespace {

using Layout = JsonWriter::Layout;

/// The text has darshan-parser's word for it.
std::optional<std::string_view> unless_unknown(std::string_view text) {
    return render::or_null(text == "UNKNOWN" ? "" : text);
}

/// Record ids are text, since they need all 64 bits and many JSON readers keep 53.
class JsonDump final : public DumpWriter {
public:
    JsonDump(OutputFile& out, const Profile& profile, DumpContent content)
        : out_(out), profile_(profile), content_(content) {
        json_.begin_object().field("schema_version", render::schema_version).key("job");
        write_job(profile.job);
        if (profile.events) {
            write_summary(*profile.events);
        }
        json_.field("skipped_modules", profile.skipped_modules).key("modules").begin_object();
    }

    void begin_module(Module module) override {
        end_module();
        json_.key(info(module).name).begin_object().field("partial", profile_.partial.has(module));
        if (content_ != DumpContent::totals) {
            json_.key("records").begin_array();
        }
        in_module_ = true;
    }

    void record(const DumpedRecord& record) override {
        json_.begin_object(Layout::one_line).field("id", std::to_string(record.id)).field("rank", record.rank);
        json_.field("name", record.name)
            .field("mount_point", unless_unknown(record.mount_point))
            .field("file_system", unless_unknown(record.file_system));
        json_.key("counters");
        write_counters(record.counters);
        json_.end_object();
        pass_on();
    }

    void totals(const std::vector<DumpedCounter>& counters) override {
        json_.key("totals");
        write_counters(counters);
    }

    void begin_trace(const darshan::DxtRecord& trace) override {
        end_trace();
        json_.begin_object().field("id", std::to_string(trace.id)).field("rank", trace.rank);
        json_.field("name", profile_.names.find(trace.id))
            .field("host", render::or_null(trace.host))
            .key("segments")
            .begin_array();
        in_trace_ = true;
        pass_on();
    }

    void segment(const darshan::DxtRecord& /*trace*/, const darshan::DxtSegment& segment) override {
        json_.begin_object(Layout::one_line).field("operation", segment.is_write ? "write" : "read");
        json_.field("offset", segment.offset < 0 ? std::nullopt : std::optional(segment.offset))
            .field("length", segment.length);
        json_.field("start_seconds", segment.start)
            .field("end_seconds", segment.end)
            .field("thread", segment.thread)
            .end_object();
        pass_on();
    }

    void finish(const std::vector<std::string>& warnings) override {
        end_module();
        json_.end_object().field("warnings", warnings).end_object();
        text_ += '\n';
        pass_on();
    }

private:
    void pass_on() {
        out_.write(text_);
        text_.clear();
    }

    void end_trace() {
        if (std::exchange(in_trace_, false)) {
            json_.end_array().end_object();
        }
    }

    void end_module() {
        end_trace();
        if (std::exchange(in_module_, false)) {
            if (content_ != DumpContent::totals) {
                json_.end_array();
            }
            json_.end_object();
        }
    }

    void write_counters(const std::vector<DumpedCounter>& counters) {
        json_.begin_object();
        for (const DumpedCounter& counter : counters) {
            if (std::holds_alternative<std::uint64_t>(counter.value)) {
                json_.field(counter.name, counter.text());
            } else {
                std::visit([&](const auto& value) { json_.field(counter.name, value); }, counter.value);
            }
        }
        json_.end_object();
    }

    void write_summary(const EventSummary& summary) {
        const auto seconds = [&](Nanoseconds time) {
            return profile_.has_durations ? std::optional(to_seconds(time)) : std::nullopt;
        };
        json_.key("summary")
            .begin_object()
            .field("events", summary.events)
            .field("reads", summary.reads)
            .field("writes", summary.writes);
        json_.field("other_calls", summary.other_calls)
            .field("bytes_read", summary.bytes_read)
            .field("bytes_written", summary.bytes_written);
        json_.field("read_seconds", seconds(summary.read_time)).field("write_seconds", seconds(summary.write_time));
        json_.field("other_seconds", seconds(summary.other_time))
            .field("span_seconds", summary.span_seconds())
            .end_object();
    }

    void write_job(const Job& job) {
        json_.begin_object().field("source", profile_.source).field("format_version", profile_.format_version);
        json_.field("command", render::or_null(job.command)).field("id", job.id).field("user_id", job.user_id);
        json_.field("start_time", job.start_time).field("end_time", job.end_time);
        json_.field("processes", job.processes)
            .field("runtime_seconds", job.runtime_seconds)
            .key("metadata")
            .begin_object();
        for (const auto& [key, value] : job.metadata) {
            json_.field(key, value);
        }
        json_.end_object().key("mounts").begin_array();
        for (const Mount mount : job.mounts.entries()) {
            json_.begin_object(Layout::one_line)
                .field("mount_point", mount.point)
                .field("file_system", mount.type)
                .end_object();
        }
        json_.end_array().end_object();
    }

    OutputFile& out_;
    const Profile& profile_;
    DumpContent content_;
    std::string text_;
    JsonWriter json_{text_};
    bool in_module_ = false;
    bool in_trace_ = false;
};

} // namespace

std::unique_ptr<DumpWriter> make_json_dump(OutputFile& out, const Profile& profile, DumpContent content) {
    return std::make_unique<JsonDump>(out, profile, content);
}

} // namespace iosage::exporting
