#pragma once

#include <algorithm>
#include <vector>

namespace iosage::forecast {

/// At most so many items, evenly spaced and in their order.
template <class Item> std::vector<Item> spread(std::vector<Item> items, std::size_t most) {
    if (items.size() <= most) {
        return items;
    }
    std::vector<Item> chosen;
    chosen.reserve(most);
    for (std::size_t place = 0; place < most; ++place) {
        chosen.push_back(std::move(items[(2 * place + 1) * items.size() / (2 * most)]));
    }
    return chosen;
}

/// The calls of a stream from `begin` to before `end`.
struct Stretch {
    std::size_t stream = 0;
    std::size_t begin = 0;
    std::size_t end = 0;

    [[nodiscard]] std::size_t size() const { return end - begin; }
};

/// All of the stretches if they hold at most `most_calls`. Else they are cut into parts of at most `length`, and an
/// evenly spaced choice of those holds about that many calls, and no more.
std::vector<Stretch> sample_stretches(std::vector<Stretch> whole, std::size_t length, std::size_t most_calls);

} // namespace iosage::forecast
