#include "forecast/sampling.h"

namespace iosage::forecast {
namespace {

std::size_t calls_in(const std::vector<Stretch>& stretches) {
    std::size_t sum = 0;
    for (const Stretch& stretch : stretches) {
        sum += stretch.size();
    }
    return sum;
}

} // namespace

std::vector<Stretch> sample_stretches(std::vector<Stretch> whole, std::size_t length, std::size_t most_calls) {
    const std::size_t total = calls_in(whole);
    if (total <= most_calls) {
        return whole;
    }
    length = std::max<std::size_t>(std::min(length, most_calls), 1);
    std::vector<Stretch> parts;
    for (const auto& [stream, begin, end] : whole) {
        for (std::size_t start = begin; start < end; start += length) {
            parts.push_back({stream, start, std::min(start + length, end)});
        }
    }
    std::size_t count = std::max<std::size_t>(parts.size() * most_calls / total, 1);
    std::vector<Stretch> chosen = spread(parts, count);
    while (count > 1 && calls_in(chosen) > most_calls) {
        count -= std::max<std::size_t>(count / 16, 1);
        chosen = spread(parts, count);
    }
    return chosen;
}

} // namespace iosage::forecast
