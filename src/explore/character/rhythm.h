#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace iosage::explore {

/// When in a run something happens.
struct Rhythm {
    enum class Kind { unknown, start, end, start_and_end, periodic, throughout, stretch, irregular };

    Kind kind = Kind::unknown;
    /// Of the calls, those in the run's first and last tenth.
    double start_share = 0;
    double end_share = 0;
    /// These two only if it is periodic.
    std::optional<double> period_seconds{};
    std::size_t bursts = 0;
    /// The first and the last time bin with calls.
    double from_seconds = 0;
    double to_seconds = 0;
};

inline constexpr std::array<std::string_view, 8> rhythm_names{"unknown",  "start",      "end",     "start_and_end",
                                                              "periodic", "throughout", "stretch", "irregular"};

constexpr std::string_view name_of(Rhythm::Kind kind) {
    return rhythm_names[static_cast<std::size_t>(kind)];
}

/// From the calls in each of the equal time bins that make up a run.
Rhythm find_rhythm(std::span<const double> counts, double bin_seconds);

/// "at the start only", "mostly at the start; also periodically, every 3.0 s".
std::string describe(const Rhythm& rhythm);

} // namespace iosage::explore
