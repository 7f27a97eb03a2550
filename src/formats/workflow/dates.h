#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace iosage::workflow {

/// How a file's dates are to be taken, which only a look at all of them shows.
struct DatePlan {
    bool is_day_first = false;
    bool is_to_the_minute = false;
    /// The first date that has lost its day or time, such as "06:07.6".
    std::string damaged;
    /// The first like 03/04/2021, if nothing tells the day from the month and the time between dates depends on it.
    std::string ambiguous;

    [[nodiscard]] bool is_usable() const { return damaged.empty() && ambiguous.empty(); }
    [[nodiscard]] std::string ambiguity_warning(std::string_view source) const;
    bool operator==(const DatePlan&) const = default;
};

/// Reads the points in time of one file, in ISO notation, as Unix times, or as a spreadsheet wrote them again.
class DateReader {
public:
    explicit DateReader(bool is_day_first) : is_day_first_(is_day_first) {}

    /// Seconds since 1970, taking a time without a zone as UTC. Empty if the text is no point in time; 0 if it is
    /// damaged.
    std::optional<double> read(std::string_view text);
    /// For the dates read so far.
    [[nodiscard]] DatePlan fitting_plan() const;

private:
    std::optional<std::int64_t> read_day(std::string_view text, std::size_t length);
    std::optional<double> read_number(std::string_view text, double number);
    void note_shift(std::int64_t days);
    double note_damage(std::string_view text);

    bool is_day_first_;
    bool may_be_month_first_ = true;
    bool may_be_day_first_ = true;
    /// The days between the two readings of the last date. While all have the same, either gives the same results.
    std::optional<std::int64_t> shift_;
    bool order_matters_ = false;
    std::string ambiguous_;
    std::string damaged_;
    bool saw_minutes_ = false;
    bool saw_seconds_ = false;
};

} // namespace iosage::workflow
