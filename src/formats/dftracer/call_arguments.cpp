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

bool read_transfer(const Record& record, const Call& call, std::optional<std::int64_t> result, Event& event) {
    std::optional<std::int64_t> size = 0;
    if (record.has(Field::result_sum)) {
        size = read_number(record[Field::result_sum]);
    } else if (record.has(Field::result)) {
        size = result ? multiply(*result, event.count) : std::nullopt;
    }
    if (size && *size > 0 && call.layer == EventLayer::stdio) {
        const auto each = item_size(record, event.count);
        size = each ? multiply(*size, *each) : std::nullopt;
    }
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
    return !is_transfer(call.operation) || read_transfer(record, call, result, event);
}

} // namespace iosage::dftracer
