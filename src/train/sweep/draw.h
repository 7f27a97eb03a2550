#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <string_view>

namespace iosage::train {

/// Makes a plan's choices, the same on every machine.
class Draw {
public:
    Draw(std::int64_t seed, std::string_view subject);

    bool happens(double chance) { return fraction() < chance; }
    /// One of "a|b|c". That may be a size, or a range of sizes "a..b", in which each doubling is as likely.
    /// Throws a usage Error if any choice is no proper range.
    std::string value(std::string_view choices);
    /// The same for each KEY=CHOICES among the words of a step.
    std::string step(std::string_view text);

private:
    double fraction();

    std::mt19937_64 generator_;
};

} // namespace iosage::train
