#include <fmt/format.h>

#include <cmath>
#include <map>

#include "base/units.h"
#include "export/json_text.h"
#include "export/records.h"
#include "export/writer.h"

namespace iosage::exporting {
namespace {

class ChromeWriter final : public Writer {
public:
    explicit ChromeWriter(OutputFile& out) : out_(out) { text_ << R"({"displayTimeUnit":"ms","traceEvents":[)"; }

    Written write(const Trace& trace, const formats::RunLabel& label) override {
        Written written;
        processes_.clear();
        threads_.clear();
        last_ = threads_.end();
        run_ = label.text();
        const Nanoseconds origin = origin_of(trace);
        written.warnings = read_all_records(trace, [&](const CallRecord& record) {
            write_call(record, origin);
            ++written.calls;
        });
        write_resources(trace.info());
        return written;
    }

    void finish() override { out_.write((text_ << "\n]}\n").view()); }

private:
    struct Track {
        std::uint32_t process = 0;
        std::uint32_t thread = 0;
    };

    void begin(std::string_view phase, std::string_view name, Track track) {
        if (text_.view().size() > 256 * KiB) {
            out_.write(text_.view());
            text_.clear();
        }
        (text_ << (std::exchange(is_first_, false) ? "\n" : ",\n") << R"({"ph":")" << phase << R"(","name":)")
            .text(name.empty() ? "?" : name);
        (text_ << R"(,"pid":)").number(track.process);
        (text_ << R"(,"tid":)").number(track.thread);
    }

    void name_track(std::string_view kind, Track track, const std::string& name) {
        begin("M", kind, track);
        (text_ << R"(,"args":{"name":)").text(name) << "}}";
    }

    /// In microseconds, exactly.
    void write_time(std::string_view key, Nanoseconds time) {
        const std::int64_t fraction = std::abs(time % 1000);
        (text_ << ",\"" << key << "\":" << (time < 0 ? "-" : "")).number(std::abs(time / 1000));
        (text_ << (fraction < 10 ? ".00" : (fraction < 100 ? ".0" : "."))).number(fraction);
    }

    /// Viewers need small numbers that are unique over all nodes. The real ones stand in the names.
    Track track_of(const CallRecord& record) {
        const std::tuple key(record.node, record.process.value_or(0), record.thread.value_or(0));
        if (last_ != threads_.end() && last_->first == key) {
            return last_->second;
        }
        const auto [thread, is_new] =
            threads_.try_emplace({std::string(record.node), std::get<1>(key), std::get<2>(key)});
        last_ = thread;
        if (is_new) {
            std::uint32_t& process = processes_[{std::string(record.node), std::get<1>(key)}];
            if (process == 0) {
                process = ++tracks_;
                name_track("process_name", {process},
                           fmt::format("{}{} process {}{}{}", run_,
                                       record.rank ? fmt::format(" rank {}", *record.rank) : "", std::get<1>(key),
                                       record.node.empty() ? "" : " on ", record.node));
            }
            thread->second = {process, ++tracks_};
            name_track("thread_name", thread->second, fmt::format("thread {}", std::get<2>(key)));
        }
        return thread->second;
    }

    void write_call(const CallRecord& record, Nanoseconds origin) {
        // A call of unknown length is a moment.
        begin(record.duration ? "X" : "i", record.name, track_of(record));
        write_time("ts", record.time - record.duration.value_or(0) - origin);
        if (record.duration) {
            write_time("dur", *record.duration);
        }
        text_ << (record.duration ? "" : R"(,"s":"t")") << R"(,"cat":")" << name_of(record.layer);
        (text_ << R"(","args":{"count":)").number(record.count);
        for (const auto& [key, value] : {std::pair("file", record.file_path.empty() ? record.path : record.file_path),
                                         {"target", record.new_path},
                                         {"result", record.result}}) {
            if (!value.empty()) {
                (text_ << ",\"" << key << "\":").text(value);
            }
        }
        for (const auto& [key, value] :
             {std::pair("descriptor", record.descriptor), {"offset", record.offset}, {"size", record.size}}) {
            if (value) {
                (text_ << ",\"" << key << "\":").number(*value);
            }
        }
        text_ << "}}";
    }

    void write_resources(const TraceInfo& info) {
        if (info.resources.empty()) {
            return;
        }
        const Track track{++tracks_};
        name_track("process_name", track, run_ + " nodes");
        for (const ResourceUse& use : info.resources) {
            const double period = info.job.runtime_seconds.value_or(0) / static_cast<double>(use.mean.size());
            for (std::size_t index = 0; index < use.mean.size(); ++index) {
                if (std::isfinite(use.mean[index])) {
                    begin("C", use.name, track);
                    write_time("ts", std::llround(static_cast<double>(index) * period * nanoseconds_per_second));
                    (text_ << R"(,"args":{"mean":)").any(use.mean[index]) << "}}";
                }
            }
        }
    }

    OutputFile& out_;
    JsonText text_;
    bool is_first_ = true;
    std::string run_;
    std::uint32_t tracks_ = 0;
    std::map<std::pair<std::string, std::int64_t>, std::uint32_t> processes_;
    std::map<std::tuple<std::string, std::int64_t, std::uint64_t>, Track> threads_;
    decltype(threads_)::iterator last_ = threads_.end();
};

} // namespace

std::unique_ptr<Writer> chrome_writer(OutputFile& out) {
    return std::make_unique<ChromeWriter>(out);
}

} // namespace iosage::exporting
