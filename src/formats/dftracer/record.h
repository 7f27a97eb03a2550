#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace iosage::dftracer {

/// The values that we use.
enum class Field : std::uint8_t {
    unused,
    name,
    category,
    process,
    thread,
    time,
    duration,
    phase,
    arguments,
    // The rest stand within `args`.
    label,
    value,
    host_hash,
    host_name,
    file_hash,
    file_name,
    path_hash,
    path_name,
    result,
    item_size,
    offset,
    whence,
    descriptor,
    flags,
    mode,
    command_hash,
    command,
    program_hash,
    program,
    configuration,
    calls,
    duration_each,
    duration_sum,
    result_sum,
    item_size_sum,
    result_least,
    text_length,
    text_length_sum,
};

enum class RecordKind : std::uint8_t { event, aggregate, metadata, counter, unknown };

/// One record's values as they are written, without quotes. They point into the text that was scanned.
class Record {
public:
    [[nodiscard]] bool has(Field field) const { return (present_ & bit(field)) != 0; }
    /// Empty if absent.
    [[nodiscard]] std::string_view operator[](Field field) const {
        return has(field) ? values_[static_cast<std::size_t>(field)] : std::string_view();
    }

    void set(Field field, std::string_view value) {
        values_[static_cast<std::size_t>(field)] = value;
        present_ |= bit(field);
    }
    void clear() { present_ = 0; }

    [[nodiscard]] RecordKind kind() const {
        const std::string_view phase = (*this)[Field::phase];
        switch (phase.size() == 1 ? phase.front() : '?') {
        case 'X':
        case '1':
            return RecordKind::event;
        case 'C':
        case '2':
            return has(Field::calls) ? RecordKind::aggregate : RecordKind::counter;
        case 'A':
        case '3':
            return RecordKind::aggregate;
        case 'M':
        case '4':
            return RecordKind::metadata;
        default:
            return RecordKind::unknown;
        }
    }

private:
    static constexpr std::uint64_t bit(Field field) { return std::uint64_t{1} << static_cast<unsigned>(field); }

    std::array<std::string_view, 64> values_;
    std::uint64_t present_ = 0;
};

/// How far the scanner may read past the end of a line.
inline constexpr std::size_t scanner_padding = 16;

/// Scans the object that starts at `text`, in a line that ends with LF. Returns where the object ends, or null if it
/// is malformed.
///
/// This is not a JSON parser, because DFTracer does not escape its strings: a backslash stands for itself, and a quote
/// closes a string only if the next key or the end of the object follows.
const char* scan_record(const char* text, Record& record);

} // namespace iosage::dftracer
