#include "formats/dftracer/call_arguments.h"

#include <algorithm>

#include "base/limits.h"
#include "formats/dftracer/numbers.h"

namespace iosage::dftracer {
namespace {

/// O_APPEND on Linux, where the trace was taken.
constexpr std::int64_t append_flag = 02000;

std::int64_t to_offset(std::optional<std::int64_t> number, std::int64_t least) {
    return number && *number >= least && *number <= limits::largest_transfer ? *number : unknown_offset;
}

std::int32_t to_descriptor(std::optional<std::int64_t> number) {
    return number && *number >= 0 && *number <= INT32_MAX ? static_cast<std::int32_t>(*number) : -1;
}

/// Of an fread or fwrite. An aggregate whose item size varied leaves only the mean.
std::optional<std::int64_t> item_size(const Record& record, std::uint32_t calls) {
    if (record.has(Field::item_size_sum)) {
        const auto sum = read_number(record[Field::item_size_sum]);
        return sum ? std::optional(*sum / calls) : std::nullopt;
    }
    return record.has(Field::item_size) ? read_number(record[Field::item_size]) : 1;
}

/// An aggregate has the sum of a value that varied, and otherwise the value.
std::optional<std::int64_t> total_of(const Record& record, Field each, Field sum, std::uint32_t calls) {
    if (record.has(sum)) {
        return read_number(record[sum]);
    }
    const std::optional<std::int64_t> value = record.has(each) ? read_number(record[each]) : 0;
    return value ? multiply(*value, calls) : std::nullopt;
}

/// What `ret` holds differs from one stream function to the next.
std::optional<std::int64_t> stream_bytes(const Record& record, std::string_view name, const Event& event) {
    const auto is = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
    if (is("fread") || is("fwrite")) {
        const auto items = total_of(record, Field::result, Field::result_sum, event.count);
        const auto each = items > 0 ? item_size(record, event.count) : 1;
        return items && each ? multiply(*items, *each) : std::nullopt;
    }
    if (is("getw") || is("putw")) {
        // The word that was read may itself be negative.
        return read_number(record[Field::result]) == -1 ? 0 : std::int64_t{4} * event.count;
    }
    // For scanf it is the number of fields, and the bytes are not recorded.
    if (event.failed || is("scanf")) {
        return 0;
    }
    if (is("getc") || is("putc")) {
        // Among an aggregate's calls, one is taken to have met the end of the file if any did.
        return std::int64_t{event.count} - (read_number(record[Field::result_least]).value_or(0) < 0 ? 1 : 0);
    }
    if (is("puts") || is("gets")) {
        const auto length = total_of(record, Field::text_length, Field::text_length_sum, event.count);
        const std::int64_t line_ends = name == "puts" ? event.count : 0;
        return length ? std::optional(std::min(*length, limits::largest_transfer + 1) + line_ends) : std::nullopt;
    }
    return total_of(record, Field::result, Field::result_sum, event.count);
}

bool read_transfer(const Record& record, const Call& call, Event& event) {
    const std::optional<std::int64_t> size = call.layer == EventLayer::stdio
                                                 ? stream_bytes(record, call.name, event)
                                                 : total_of(record, Field::result, Field::result_sum, event.count);
    if (!size || *size > limits::largest_transfer) {
        return false;
    }
    event.size = std::max<std::int64_t>(*size, 0);
    if (event.count == 1) {
        event.offset = to_offset(read_number(record[Field::offset]), 0);
    }
    return true;
}

void read_seek(const Record& record, const Call& call, std::optional<std::int64_t> result, Event& event) {
    if (event.failed || event.count > 1) {
        return;
    }
    if (call.layer == EventLayer::posix && result) {
        event.offset = to_offset(result, 0);
    } else if (call.name == "rewind") {
        event.offset = 0;
    } else if (const auto whence = read_number(record[Field::whence]); whence && *whence >= 0 && *whence <= 2) {
        event.whence = static_cast<Whence>(*whence);
        event.offset = to_offset(read_number(record[Field::offset]), *whence == 0 ? 0 : -limits::largest_transfer);
    }
}

} // namespace

bool read_call_arguments(const Record& record, const Call& call, Event& event) {
    if (call.layer >= EventLayer::compute) {
        return true;
    }
    const std::optional<std::int64_t> result = read_number(record[Field::result]);
    event.failed = result.value_or(0) < 0;
    // Above the storage layer, `ret` is a status or a handle and not a size.
    if (!is_storage(call.layer)) {
        return true;
    }
    const bool is_open = call.operation == Operation::open;
    // Only fdopen and fileno would give a stream a descriptor, which its other calls then lack.
    if (call.layer == EventLayer::posix) {
        event.descriptor = to_descriptor(is_open ? result : read_number(record[Field::descriptor]));
    }
    if (is_open) {
        event.appends = call.layer == EventLayer::stdio
                            ? record[Field::mode].starts_with('a')
                            : (read_number(record[Field::flags]).value_or(0) & append_flag) != 0;
    } else if (call.operation == Operation::seek) {
        read_seek(record, call, result, event);
    }
    return !is_transfer(call.operation) || read_transfer(record, call, event);
}

} // namespace iosage::dftracer
