#include "forecast/call_memory.h"

#include <algorithm>
#include <bit>

#include "base/hash.h"

namespace iosage::forecast {
namespace {

constexpr std::array<std::size_t, 7> name_orders{1, 2, 4, 8, 24, 96, 256};
constexpr std::array<std::size_t, 5> trait_orders{1, 3, 6, 16, 64};
/// More places and slots find better analogues, and cost time and memory for each call.
constexpr std::size_t places_per_context = 6;
constexpr std::size_t age_of_half_weight = 16;
constexpr std::size_t most_slots = std::size_t{1} << 18U;

constexpr std::uint64_t hash_base = 0x9e3779b97f4a7c15;
constexpr auto hash_powers = [] {
    std::array<std::uint64_t, longest_history + 1> powers{1};
    for (std::size_t order = 1; order < powers.size(); ++order) {
        powers[order] = powers[order - 1] * hash_base;
    }
    return powers;
}();

/// The sum of the weights where the bytes that end at `a` and `b` differ. Its fixed length lets it be vectorised.
template <std::size_t Length>
float mismatch(const std::uint8_t* a, const std::uint8_t* b, const std::array<std::uint8_t, Length>& weights) {
    a -= Length - 1;
    b -= Length - 1;
    std::uint16_t sum = 0;
    for (std::size_t place = 0; place < Length; ++place) {
        const std::uint8_t mask = a[place] == b[place] ? 0 : UINT8_MAX;
        sum = static_cast<std::uint16_t>(sum + static_cast<std::uint8_t>(mask & weights[place]));
    }
    return sum;
}

} // namespace

CallMemory::CallMemory(std::size_t history, std::size_t expected_calls)
    : history_(history), slots_(std::min(std::bit_ceil(2 * expected_calls + 64), most_slots)),
      newest_(slots_ * context_count) {
    static_assert(name_orders.size() + trait_orders.size() + 2 == context_count);
    for (std::size_t age = 0; age < history; ++age) {
        far_weights_[longest_history - 1 - age] =
            static_cast<std::uint8_t>(255 * age_of_half_weight / (age + age_of_half_weight));
        if (age < near_length) {
            near_weights_[near_length - 1 - age] = static_cast<std::uint8_t>(255 / ((age + 1) * (age / 2 + 1)));
        }
    }
    earlier_.reserve(expected_calls + longest_history);
    end_piece();
}

void CallMemory::append(Token token) {
    const auto [names, tokens] = sums_[last() % sums_.size()];
    codes_.push_back(token.code);
    traits_.push_back(token.traits);
    earlier_.emplace_back();
    sums_[last() % sums_.size()] = {names * hash_base + mix(0, token.code),
                                    tokens * hash_base + mix(token.traits * code_count, token.code)};
}

void CallMemory::end_piece() {
    for (std::size_t count = 0; count < longest_history; ++count) {
        append({});
    }
    runs_ = {};
}

void CallMemory::add(Token token) {
    if (codes_.back() != no_call) {
        for (std::size_t context = 0; context < context_count; ++context) {
            // Only a few places of a long run of one call are linked, or its end would be all that is ever found.
            if (contexts_[context] == contexts_before_[context] && !std::has_single_bit(runs_[0])) {
                continue;
            }
            std::uint32_t& newest = newest_[slot(context, contexts_[context])];
            earlier_.back()[context] = newest;
            newest = static_cast<std::uint32_t>(last());
        }
    }
    if (token.code != codes_.back()) {
        runs_ = {0, runs_[0], runs_[1]};
    }
    ++runs_[0];
    append(token);
    hash_contexts();
}

void CallMemory::hash_contexts() {
    contexts_before_ = contexts_;
    std::size_t context = 0;
    const auto hash = [&](std::size_t kind, std::size_t wanted) {
        const std::size_t order = std::min(wanted, history_);
        const std::uint64_t before = sums_[(last() - order) % sums_.size()][kind];
        const std::uint64_t sum = sums_[last() % sums_.size()][kind] - before * hash_powers[order];
        contexts_[context++] = static_cast<std::uint32_t>(sum >> 32U);
    };
    for (const std::size_t order : name_orders) {
        hash(0, order);
    }
    for (const std::size_t order : trait_orders) {
        hash(1, order);
    }
    // These find the same moment within a long run of one call.
    hash(0, runs_[0] + 1);
    hash(0, runs_[0] + runs_[1] + runs_[2] + 1);
}

std::size_t CallMemory::slot(std::size_t context, std::uint32_t hash) const {
    return context * slots_ + (hash & (slots_ - 1));
}

void CallMemory::find(const Contexts& contexts, std::vector<std::uint32_t>& places) const {
    Contexts next{};
    for (std::size_t context = 0; context < context_count; ++context) {
        next[context] = newest_[slot(context, contexts[context])];
    }
    places.clear();
    // Walking the chains side by side lets their cache misses overlap.
    for (std::size_t depth = 0; depth < places_per_context; ++depth) {
        for (std::size_t context = 0; context < context_count; ++context) {
            if (const std::uint32_t place = next[context]; place != 0) {
                places.push_back(place);
                next[context] = earlier_[place][context];
            }
        }
    }
    std::sort(places.begin(), places.end());
    places.erase(std::unique(places.begin(), places.end()), places.end());
}

Distance CallMemory::distance(std::size_t place, const CallMemory& other) const {
    const auto by = [&](const auto& weights) {
        return (mismatch(&codes_[place], &other.codes_.back(), weights) +
                mismatch(&traits_[place], &other.traits_.back(), weights) * 0.5F) /
               UINT8_MAX;
    };
    return {by(near_weights_), by(far_weights_)};
}

} // namespace iosage::forecast
