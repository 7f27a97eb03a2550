#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace iosage::workflow {

/// Reads the points in time of one file, in ISO notation, as Unix times, or as a spreadsheet wrote them again.
class DateReader {
public:
    /// Which comes first in 03/04/2021.
    enum class Order : std::uint8_t { month_first, day_first };

    explicit DateReader(Order order) : order_(order) {}

    /// Seconds since 1970, taking a time without a zone as UTC. Empty if the text is no point in time.
    /// What a spreadsheet has left without its day or time, such as "06:07.6", gives 0 and is noted in `damaged`.
    std::optional<double> read(std::string_view text);

    /// Whether the file must be read again with the day first: only so are its dates valid, or closer together.
    [[nodiscard]] bool day_comes_first() const;
    /// The first text that tells too little, or nothing.
    [[nodiscard]] const std::string& damaged() const { return damaged_; }
    [[nodiscard]] bool lacks_seconds() const { return saw_minutes_ && !saw_seconds_; }

private:
    struct Range {
        double first = std::numeric_limits<double>::infinity();
        double last = -std::numeric_limits<double>::infinity();
        bool valid = true;
    };

    std::optional<double> read_number(std::string_view text, double number);
    double note_damage(std::string_view text);

    Order order_;
    std::array<Range, 2> ranges_;
    std::string damaged_;
    bool saw_minutes_ = false;
    bool saw_seconds_ = false;
};

} // namespace iosage::workflow
