#include "export/record_json.h"

#include <algorithm>
#include <cmath>

#include "base/hash.h"
#include "base/text.h"

namespace iosage::exporting {

RecordJson::RecordJson(std::string_view session, bool with_exact_time) : with_exact_time_(with_exact_time) {
    JsonText suffix;
    if (!session.empty()) {
        (suffix << R"(,"session_name":)").text(session);
    }
    suffix_ = (suffix << "}").view();
}

std::string_view RecordJson::caller_of(const syscalls::CallRecord& record) {
    Caller& caller = callers_[mix(0, record.thread.value_or(0)) % callers_.size()];
    if (caller.json.empty() || caller.thread != record.thread || caller.process != record.process ||
        caller.node != record.node) {
        JsonText json;
        (json << R"(","tid":)").number(record.thread);
        (json << R"(,"pid":)").number(record.process);
        (json << R"(,"node":)").text(record.node);
        caller = {record.thread, record.process, std::string(record.node), std::string(json.view())};
    }
    return caller.json;
}

void RecordJson::finish(JsonText& out, Nanoseconds time) const {
    if (with_exact_time_) {
        (out << R"(,"timestamp_ns":)").number(time);
    }
    out << suffix_;
}

void RecordJson::write(JsonText& out, const syscalls::CallRecord& record) {
    (out << R"({"systemcall":)").text(record.name) << R"(,"type":")" << traits_.of(record.name).type;
    out << R"(","timestamp":")" << times_.text_of(record.time);
    (out << caller_of(record) << R"(,"descriptor":)").number(record.descriptor);
    (out << R"(,"path":)").text(record.path);
    (out << R"(,"new_path":)").text(record.new_path);
    (out << R"(,"offset":)").number(record.offset);
    (out << R"(,"size":)").number(record.size);
    // Programs written for these files expect -1 as a text.
    const std::string_view result = record.result;
    const bool is_number =
        !result.empty() && std::ranges::all_of(result, is_digit) && (result[0] != '0' || result.size() == 1);
    out << R"(,"return_value":)";
    is_number ? out << result : out.text(result);
    if (!record.file_path.empty()) {
        (out << R"(,"file_path":)").text(record.file_path);
    }
    if (record.duration) {
        (out << R"(,"duration_ns":)").number(record.duration) << R"(,"layer":")" << name_of(record.layer);
        (out << R"(","rank":)").number(record.rank);
        (out << R"(,"count":)").number(record.count);
    }
    finish(out, record.time);
}

void RecordJson::write(JsonText& out, const syscalls::Sample& sample) {
    (out << R"({"timestamp":")" << times_.text_of(sample.time) << R"(","node":)").text(sample.node);
    for (const auto& [key, value] : sample.values) {
        (out << ",").any(key) << ":";
        std::abs(value) < 1e18 && value == std::floor(value) ? out.number(static_cast<std::int64_t>(value))
                                                             : out.any(value);
    }
    finish(out, sample.time);
}

} // namespace iosage::exporting
