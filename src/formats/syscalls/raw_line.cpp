#include "formats/syscalls/raw_line.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "formats/syscalls/time_text.h"

namespace iosage::syscalls {
namespace {

/// As `trim`, but inlined: it runs a dozen times for each line.
inline std::string_view bare(const char* first, const char* last) {
    for (; first != last && is_blank(*first); ++first) {
    }
    for (; first != last && is_blank(last[-1]); --last) {
    }
    return {first, last};
}

template <class Number> bool read_number(std::string_view field, std::optional<Number>& number) {
    if (field.empty()) {
        number.reset();
        return true;
    }
    const auto [end, failure] = std::from_chars(field.data(), field.data() + field.size(), number.emplace());
    return failure == std::errc() && end == field.data() + field.size();
}

/// Offsets and sizes are printed without a sign, so -1 comes as the greatest number.
bool read_amount(std::string_view field, std::optional<std::int64_t>& amount) {
    std::optional<std::uint64_t> huge;
    if (read_number(field, amount)) {
        return true;
    }
    const bool is_number = read_number(field, huge);
    amount = static_cast<std::int64_t>(huge.value_or(0));
    return is_number;
}

/// Only a rename has two. Its comma is the one before a slash, or else the middle one.
void split_paths(std::string_view both, CallRecord& record) {
    std::size_t comma = both.rfind(',');
    if (record.name.starts_with("rename") && comma != both.find(',')) {
        comma = both.find(",/");
        if (comma == std::string::npos) {
            comma = both.find(',');
            for (auto skipped = std::ranges::count(both, ',') / 2; skipped > 0; --skipped) {
                comma = both.find(',', comma + 1);
            }
        }
    }
    const auto unless_blank = [](std::string_view path) { return path == " " ? std::string_view() : path; };
    record.path = unless_blank(both.substr(0, comma));
    record.new_path = unless_blank(both.substr(comma + 1));
}

} // namespace

bool parse_raw_line(std::string_view line, CallRecord& record) {
    std::array<std::string_view, 6> front;
    std::array<std::string_view, 3> back;
    const char* first = line.data();
    const char* last = first + line.size();
    for (std::string_view& field : front) {
        const char* comma = std::find(first, last, ',');
        if (comma == last) {
            return false;
        }
        field = bare(first, comma);
        first = comma + 1;
    }
    for (std::string_view& field : back) {
        const char* start = last;
        for (; start != first && start[-1] != ','; --start) {
        }
        if (start == first) {
            return false;
        }
        field = bare(start, last);
        last = start - 1;
    }
    std::optional<Nanoseconds> time;
    record.name = front[0];
    record.node = front[4];
    record.result = back[0];
    record.file_path = {};
    if (record.name == "sync" && record.node.empty()) {
        record.node = std::exchange(back[1], {});
    }
    const bool is_call =
        !record.name.empty() &&
        std::ranges::all_of(record.name, [](char c) { return is_letter(c) || is_digit(c) || c == '_'; }) &&
        std::find(first, last, ',') != last && read_number(front[1], time) && read_number(front[2], record.thread) &&
        read_number(front[3], record.process) && read_number(front[5], record.descriptor) &&
        read_amount(back[2], record.offset) && read_amount(back[1], record.size);
    // A time in larger units than nanoseconds would lie in 1970.
    if (!is_call || !record.process || time < longest_time || !is_plausible_time(time.value_or(0))) {
        return false;
    }
    record.time = time.value_or(0);
    split_paths({first, last}, record);
    return true;
}

} // namespace iosage::syscalls
