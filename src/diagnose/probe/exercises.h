#pragma once

#include <cstdint>
#include <string>

#include "base/units.h"

namespace iosage::probe {

inline constexpr std::int64_t small_request = 4 * KiB;
/// A whole stripe or object of most file systems.
inline constexpr std::int64_t large_request = 4 * MiB;
/// No multiple of any block, as the records of real programs are not. IO500 uses it too.
inline constexpr std::int64_t shared_request = 47'008;

enum class Exercise : std::uint8_t {
    /// Makes the files for `open` and `stat`.
    prepare,
    create,
    open,
    stat,
    large_write,
    /// These three use the file of the last `large_write`.
    large_read,
    small_read,
    small_write,
    cached_write,
    cached_read,
    sync,
    write_apart,
    write_together,
    /// Removes the rank's data file.
    clear,
};

/// One rank's part in a round.
struct Round {
    Exercise exercise = Exercise::clear;
    /// Of calls or requests.
    std::int64_t count = 0;
    /// Tells its files from those of other rounds.
    std::int64_t number = 0;
    std::int64_t rank = 0;
    std::int64_t ranks = 1;
};

/// Returns the seconds that the calls took. It touches only files of its own making, in `folder`.
double run_round(const std::string& folder, const Round& round);

} // namespace iosage::probe
