#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace iosage::inline base {

/// The seconds in "90", "1.5h", "10 min", or as Slurm prints them in "2:30", "1:00:00" and "1-12:00:00".
std::optional<double> parse_duration(std::string_view text);

class Stopwatch {
public:
    [[nodiscard]] double seconds() const {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

} // namespace iosage::inline base
