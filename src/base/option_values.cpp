#include "base/option_values.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/calendar.h"
#include "base/text.h"
#include "base/units.h"

namespace iosage::inline base {

Error bad_value(std::string_view option, std::string_view text, std::string_view help) {
    return usage_error(fmt::format("{} cannot be \"{}\"", option, text), help);
}

double number_option(std::string_view option, std::string_view text, double lowest, double highest) {
    const auto value = parse_real(text);
    if (!value || !(*value >= lowest) || *value > highest) {
        throw bad_value(option, text, fmt::format("use a number from {} to {}", lowest, highest));
    }
    return *value;
}

std::int64_t integer_option(std::string_view option, std::string_view text, std::int64_t lowest, std::int64_t highest) {
    const auto value = parse_integer(text);
    if (!value || *value < lowest || *value > highest) {
        throw bad_value(option, text, fmt::format("use a whole number from {} to {}", lowest, highest));
    }
    return *value;
}

std::int64_t size_option(std::string_view option, std::string_view text) {
    const auto bytes = parse_bytes(text);
    return bytes ? *bytes : throw bad_value(option, text, "use a size such as 0, 500M or 20G");
}

std::int64_t day_option(std::string_view option, std::string_view text) {
    const auto day = parse_day(text);
    return day ? *day : throw bad_value(option, text, "use a date such as 2026-03-31");
}

std::size_t choice_option(std::string_view option, std::string_view text, std::span<const std::string_view> names) {
    const auto found = std::ranges::find(names, text);
    if (found == names.end()) {
        const std::vector<std::string> others(names.begin(), names.end() - 1);
        throw bad_value(option, text, fmt::format("use {} or {}", join(others, ", "), names.back()));
    }
    return static_cast<std::size_t>(found - names.begin());
}

void check_choices(std::string_view option, std::span<const std::string> texts, std::span<const std::string> names) {
    for (const std::string& text : texts) {
        if (std::ranges::count(names, text) == 0) {
            throw bad_value(option, text, "use one of " + join(names, ", "));
        }
    }
}

std::vector<std::string> split_lists(const std::vector<std::string>& lists) {
    std::vector<std::string> words;
    for (const std::string& list : lists) {
        for (const std::string_view word : split(list, ',')) {
            words.emplace_back(trim(word));
        }
    }
    return words;
}

} // namespace iosage::inline base
