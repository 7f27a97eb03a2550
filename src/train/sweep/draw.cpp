#include "train/sweep/draw.h"

#include <fmt/format.h>

#include <cmath>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "base/units.h"

namespace iosage::train {

Draw::Draw(std::int64_t seed, std::string_view subject) : generator_(hash_text(fmt::format("{} {}", seed, subject))) {}

double Draw::fraction() {
    // The standard's distributions differ between libraries.
    return std::ldexp(static_cast<double>(generator_() >> 11U), -53);
}

std::string Draw::value(std::string_view choices) {
    const double place = fraction();
    std::vector<std::string> values;
    for (const std::string_view choice : split(choices, '|')) {
        const std::size_t dots = choice.find("..");
        if (dots == std::string_view::npos) {
            const auto size = parse_bytes(choice);
            values.push_back(size ? std::to_string(*size) : std::string(trim(choice)));
            continue;
        }
        const auto low = static_cast<double>(parse_bytes(choice.substr(0, dots)).value_or(0));
        const auto high = static_cast<double>(parse_bytes(choice.substr(dots + 2)).value_or(0));
        if (low < 1 || high < low) {
            throw usage_error(fmt::format("\"{}\" is no range", choice),
                              "write the lower end first, from 1 up, as in 4k..1m");
        }
        values.push_back(std::to_string(std::llround(low * std::pow(high / low, place))));
    }
    return values[generator_() % values.size()];
}

std::string Draw::step(std::string_view text) {
    std::vector<std::string> words;
    for (const std::string_view word : split_words(text)) {
        const std::size_t start = word.find('=') + 1;
        words.push_back(std::string(word.substr(0, start)) + value(word.substr(start)));
    }
    return join(words, " ");
}

} // namespace iosage::train
