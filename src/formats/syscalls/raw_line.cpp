#include <algorithm>

#include "base/calendar.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/syscalls/call_record.h"
#include "formats/words.h"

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

inline bool pass_comma(const char*& at, const char* last) {
    const bool is_comma = at != last && *at == ',';
    at += is_comma ? 1 : 0;
    return is_comma;
}

/// Reads the number that fills a field, and steps over its comma. Offsets and sizes are printed without a sign, so
/// -1 comes as the greatest number, and wraps around to -1 again.
template <class Number>
[[gnu::always_inline]] inline bool read_number(const char*& at, const char* last, std::optional<Number>& number) {
    const auto skip_blanks = [&] {
        for (; at != last && is_blank(*at); ++at) {
        }
    };
    skip_blanks();
    const bool is_negative = at != last && *at == '-';
    const char* first = at += is_negative ? 1 : 0;
    std::uint64_t value = 0;
    for (; last - at >= 8 && words::are_digits(words::load(at)); at += 8) {
        value = value * 100'000'000 + words::number_in(words::load(at));
    }
    for (; at != last && is_digit(*at); ++at) {
        value = value * 10 + static_cast<std::uint64_t>(*at - '0');
    }
    const std::ptrdiff_t digits = at - first;
    number = digits == 0 ? std::nullopt : std::optional(static_cast<Number>(is_negative ? 0 - value : value));
    skip_blanks();
    return digits <= 20 && (digits > 0 || !is_negative) && pass_comma(at, last);
}

[[gnu::always_inline]] inline bool read_text(const char*& at, const char* last, std::string_view& text) {
    const char* first = at;
    for (; at != last && *at != ','; ++at) {
    }
    text = bare(first, at);
    return pass_comma(at, last);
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
    const char* at = line.data();
    const char* last = at + line.size();
    std::optional<Nanoseconds> time;
    const bool has_front = read_text(at, last, record.name) && read_number(at, last, time) &&
                           read_number(at, last, record.thread) && read_number(at, last, record.process) &&
                           read_text(at, last, record.node) && read_number(at, last, record.descriptor);
    // A time in larger units than nanoseconds would lie in 1970.
    record.time = time.value_or(0);
    if (!has_front || !record.process || record.time < limits::longest_time || !is_plausible_time(record.time) ||
        record.name.empty() ||
        !std::ranges::all_of(record.name, [](char c) { return is_letter(c) || is_digit(c) || c == '_'; })) {
        return false;
    }
    // The tracer leaves no field quite empty, so a last comma is an editor's.
    last -= last[-1] == ',' && last != at && record.name != "sync" ? 1 : 0;
    const char* back = last;
    for (int commas = 0; back != at && commas < 3;) {
        commas += *--back == ',' ? 1 : 0;
    }
    const std::string_view paths(at, back);
    if (paths.find(',') == std::string::npos) {
        return false;
    }
    split_paths(paths, record);
    if (line[line.find(',') + 1] == ' ') {
        record.path = trim(record.path);
        record.new_path = trim(record.new_path);
    }
    record.file_path = {};
    record.size.reset();
    // The tracer writes the node of a sync where the size belongs.
    const bool is_shifted = record.node.empty() && record.name == "sync";
    ++back;
    const bool has_back = read_number(back, last, record.offset) &&
                          (is_shifted ? read_text(back, last, record.node) : read_number(back, last, record.size));
    record.result = bare(back, last);
    return has_back;
}

} // namespace iosage::syscalls
