#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <numbers>

namespace iosage::testing {

/// SplitMix64 with distributions of its own, since those of the standard differ between libraries.
class Dice {
public:
    /// Each `item` and `purpose` has a stream of its own.
    Dice(std::uint64_t seed, std::uint64_t item, std::uint64_t purpose = 0) : state_(seed) {
        state_ = next() ^ item;
        state_ = next() ^ purpose;
    }

    std::uint64_t next() {
        std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
        bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
        return bits ^ (bits >> 31);
    }

    /// At least 0 and below 1.
    double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }
    bool happens(double chance) { return fraction() < chance; }
    /// Both ends are included.
    std::int64_t between(std::int64_t least, std::int64_t most) {
        return least + static_cast<std::int64_t>(next() % static_cast<std::uint64_t>(most - least + 1));
    }
    std::int64_t one_of(std::initializer_list<std::int64_t> choices) {
        return choices.begin()[next() % choices.size()];
    }
    /// Each doubling is as likely.
    double spread(double least, double most) { return least * std::pow(most / least, fraction()); }
    std::int64_t whole_spread(double least, double most) { return std::llround(spread(least, most)); }
    /// With a median of 1.
    double log_normal(double sigma) {
        const double radius = std::sqrt(-2 * std::log(1 - fraction()));
        return std::exp(sigma * radius * std::cos(2 * std::numbers::pi * fraction()));
    }

private:
    std::uint64_t state_;
};

} // namespace iosage::testing
