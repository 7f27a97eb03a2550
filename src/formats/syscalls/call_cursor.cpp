#include "formats/syscalls/call_cursor.h"

#include <algorithm>

#include "base/calendar.h"
#include "base/limits.h"
#include "base/text.h"

namespace iosage::syscalls {
namespace {

/// pandas writes a column with gaps as 3.0.
std::optional<std::int64_t> whole_number(std::string_view text) {
    text.remove_suffix(text.ends_with(".0") ? 2 : 0);
    const std::optional<std::int64_t> number = parse_integer(text);
    return number ? number : std::optional<std::int64_t>(parse_unsigned(text));
}

/// A last line without its end is whole, unless its result is the mere start of the size that it asked for.
bool has_cut_result(const CallRecord& record) {
    const std::string size = record.size ? std::to_string(*record.size) : "";
    return record.name != "munmap" && record.result != size && size.starts_with(record.result);
}

/// Returns false if the value does not fit its key.
bool take_member(const FlatObjects::Member& member, CallRecord& record) {
    using Text = std::pair<std::string_view, std::string_view CallRecord::*>;
    using Number = std::pair<std::string_view, std::optional<std::int64_t> CallRecord::*>;
    static constexpr std::array texts{
        Text{"systemcall", &CallRecord::name},     Text{"node", &CallRecord::node},
        Text{"path", &CallRecord::path},           Text{"new_path", &CallRecord::new_path},
        Text{"return_value", &CallRecord::result}, Text{"file_path", &CallRecord::file_path}};
    static constexpr std::array numbers{
        Number{"pid", &CallRecord::process},          Number{"descriptor", &CallRecord::descriptor},
        Number{"offset", &CallRecord::offset},        Number{"size", &CallRecord::size},
        Number{"duration_ns", &CallRecord::duration}, Number{"rank", &CallRecord::rank}};
    const auto& [key, value] = member;
    if (const auto* text = std::ranges::find(texts, key, &Text::first); text != texts.end()) {
        record.*text->second = value;
    } else if (const auto* number = std::ranges::find(numbers, key, &Number::first); number != numbers.end()) {
        return (record.*number->second = whole_number(value)).has_value();
    } else if (key == "tid") {
        return (record.thread = whole_number(value)).has_value();
    } else if (key == "timestamp_ns" || (key == "timestamp" && record.time < 0)) {
        record.time = (contains(value, ":") ? parse_time(value) : parse_integer(value)).value_or(-1);
    } else if (key == "count") {
        record.count = whole_number(value).value_or(0);
    } else if (key == "layer") {
        const auto* layer = std::ranges::find(event_layer_names, value);
        record.layer = layer == event_layer_names.end() ? EventLayer::region
                                                        : static_cast<EventLayer>(layer - event_layer_names.begin());
    }
    return true;
}

} // namespace

CallCursor::CallCursor(const TraceFile& file, PartReport& report, std::size_t tail_bytes)
    : file_(file), report_(report) {
    if (file.kind == FileKind::json_calls) {
        objects_.emplace(file, report, tail_bytes);
    } else {
        lines_.emplace(stream_.emplace(file, tail_bytes), file.path);
    }
}

bool CallCursor::advance_in(FlatObjects& objects) {
    while (const auto* members = objects.next()) {
        record = {.time = -1};
        const auto named = std::ranges::find(*members, "session_name", &FlatObjects::Member::key);
        run_name = named == members->end() ? std::string_view() : named->value;
        const bool fits = std::ranges::all_of(
            *members, [&](const auto& member) { return member.value.empty() || take_member(member, record); });
        const Nanoseconds duration = record.duration.value_or(0);
        if (fits && !record.name.empty() && is_plausible_time(record.time) && record.count > 0 &&
            record.count <= UINT32_MAX && duration >= 0 && duration <= limits::longest_time) {
            return true;
        }
        objects.reject();
    }
    return false;
}

bool CallCursor::advance_in(LineReader& lines) {
    while (const auto line = lines.next()) {
        if (parse_raw_line(*line, record) && (lines.line_was_ended() || !has_cut_result(record))) {
            return true;
        }
        if (trim(*line).empty()) {
            continue;
        }
        if (lines.line_was_ended()) {
            note_bad_line(report_, file_.path, lines.line_number(), *line);
        } else {
            report_.is_cut_short = true;
            report_.name = file_.path;
        }
    }
    if (stream_ && stream_->is_cut_short()) {
        report_.is_cut_short = true;
        report_.name = file_.path;
    }
    return false;
}

} // namespace iosage::syscalls
