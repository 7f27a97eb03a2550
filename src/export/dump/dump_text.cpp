#include <fmt/format.h>

#include <cmath>

#include "base/unicode.h"
#include "export/dump/dump.h"

namespace iosage::exporting {
namespace {

/// darshan-parser's layout, so that scripts written for it work, and IOSage reads it back.
class TextDump final : public DumpWriter {
public:
    TextDump(OutputFile& out, const Profile& profile) : out_(out), profile_(profile) { write_preamble(); }

    void begin_module(Module module) override {
        module_ = module;
        out_.write(fmt::format("\n# {} module data\n", info(module).name));
        if (profile_.partial.has(module)) {
            out_.write(fmt::format("# *WARNING*: The {} module contains incomplete data!\n", info(module).name));
        }
    }

    void record(const DumpedRecord& record) override {
        const std::string start = fmt::format("{}\t{}\t{}\t", info(module_).name, record.rank, record.id);
        const std::string end = fmt::format("\t{}\t{}\t{}\n", printable(record.name.value_or("(null)")),
                                            printable(record.mount_point), printable(record.file_system));
        lines_.clear();
        for (const DumpedCounter& counter : record.counters) {
            lines_.append(start).append(counter.name).push_back('\t');
            if (const auto* whole = std::get_if<std::int64_t>(&counter.value)) {
                const fmt::format_int digits(*whole);
                lines_.append(digits.data(), digits.size());
            } else {
                lines_ += printable(counter.text());
            }
            lines_ += end;
        }
        out_.write(lines_);
    }

    void totals(const std::vector<DumpedCounter>& counters) override {
        for (const DumpedCounter& counter : counters) {
            out_.write(fmt::format("total_{}: {}\n", counter.name, counter.text()));
        }
    }

    void begin_trace(const darshan::DxtRecord& trace) override {
        out_.write(fmt::format(
            "\n# DXT, file_id: {}, file_name: {}\n# DXT, rank: {}, hostname: {}\n"
            "# DXT, write_count: {}, read_count: {}\n"
            "# Module    Rank  Wt/Rd  Segment          Offset          Length    Start(s)      End(s)   Pthread-ID\n",
            trace.id, printable(profile_.names.find(trace.id).value_or("(null)")), trace.rank, printable(trace.host),
            trace.writes, trace.reads));
    }

    void segment(const darshan::DxtRecord& trace, const darshan::DxtSegment& segment) override {
        out_.write(fmt::format("{:>8}{:>8}{:>7}{:>9}{:>16}{:>16} {:>11.4f} {:>11.4f}   {}\n",
                               trace.module == Module::dxt_posix ? "X_POSIX" : "X_MPIIO", trace.rank,
                               segment.is_write ? "write" : "read", segment.index, segment.offset, segment.length,
                               segment.start, segment.end, segment.thread ? std::to_string(*segment.thread) : "N/A"));
    }

private:
    template <class Value> void property(std::string_view key, const std::optional<Value>& value) {
        if (value) {
            out_.write(fmt::format("# {}: {}\n", key, *value));
        }
    }

    void write_preamble() {
        const Job& job = profile_.job;
        const auto digits = [](std::optional<double> value, int decimals) {
            return value ? std::optional(fmt::format("{:.{}f}", decimals == 0 ? std::floor(*value) : *value, decimals))
                         : std::nullopt;
        };
        out_.write(fmt::format("# darshan log version: {}\n# exe: {}\n", printable(profile_.format_version),
                               printable(job.command)));
        property("uid", job.user_id);
        property("jobid", job.id);
        property("start_time", digits(job.start_time, 0));
        property("end_time", digits(job.end_time, 0));
        property("nprocs", std::optional(job.processes));
        property("run time", digits(job.runtime_seconds, 4));
        for (const auto& [key, value] : job.metadata) {
            out_.write(fmt::format("# metadata: {} = {}\n", printable(key), printable(value)));
        }
        for (const Module module : all_modules) {
            if (profile_.present.has(module)) {
                out_.write(fmt::format("# {} module: in the log\n", info(module).name));
            }
        }
        for (const std::string& module : profile_.skipped_modules) {
            out_.write(fmt::format("# skipped module: {}\n", module));
        }
        for (const Mount mount : job.mounts.entries()) {
            out_.write(fmt::format("# mount entry:\t{}\t{}\n", printable(mount.point), printable(mount.type)));
        }
    }

    OutputFile& out_;
    const Profile& profile_;
    Module module_ = Module::posix;
    std::string lines_;
};

} // namespace

std::unique_ptr<DumpWriter> make_text_dump(OutputFile& out, const Profile& profile) {
    return std::make_unique<TextDump>(out, profile);
}

} // namespace iosage::exporting
