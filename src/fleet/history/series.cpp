#include "fleet/history/series.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/calendar.h"
#include "base/hash.h"

namespace iosage::fleet {
namespace {

constexpr std::uint32_t no_series = UINT32_MAX;
constexpr std::size_t least_days_for_usual = 4;
/// The usual time is the median of so many days of a series, and is found anew every few of them.
constexpr std::size_t days_for_usual = 21;
constexpr std::size_t days_per_step = 5;

double volume_of(const Run& run) {
    return std::max(run.bytes, 1.0);
}

/// Processes in steps of 1.4 times, bytes in steps of 4.
std::uint64_t series_key(const Run& run) {
    const auto scale = static_cast<std::uint64_t>(std::ilogb(std::max(1.0, 1.3 * run.processes * run.processes)));
    const auto volume = static_cast<std::uint64_t>(std::ilogb(volume_of(run)) / 2);
    return mix(mix(0, std::uint64_t{run.program} << 32U | run.file_system),
               scale << 32U | volume << 1U | (run.mostly_writes ? 1U : 0U));
}

struct Member {
    std::uint32_t run = 0;
    std::uint32_t day = 0;
    float pace = 0;
    float io_seconds = 0;
};

/// The members of each series in a row, and where each series ends.
std::vector<Member> sort_into_series(const Runs& runs, SeriesTable& table, std::vector<std::uint32_t>& ends) {
    IdIndex index;
    std::vector<std::uint32_t> numbers(runs.all.size(), no_series);
    for (std::size_t place = 0; place < numbers.size(); ++place) {
        const Run& run = runs.all[place];
        if (run.start_time > 0 && run.io_seconds > 0 && std::isfinite(run.io_seconds + run.bytes + run.processes)) {
            numbers[place] = index.insert(series_key(run));
            if (numbers[place] == table.series.size()) {
                table.series.push_back({run.program, run.file_system, {}});
                ends.push_back(0);
            }
            ++ends[numbers[place]];
        }
    }
    std::vector<Member> members(std::accumulate(ends.begin(), ends.end(), std::size_t{0}));
    std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
    for (std::uint32_t place = 0; place < numbers.size(); ++place) {
        if (numbers[place] != no_series) {
            const Run& run = runs.all[place];
            if (table.calendar.empty() ||
                run.start_time >= static_cast<double>(table.calendar.back() + 1) * seconds_per_day) {
                table.calendar.push_back(day_of(run.start_time));
            }
            members[ends[numbers[place]]++] = {place, static_cast<std::uint32_t>(table.calendar.size() - 1),
                                               static_cast<float>(run.io_seconds / volume_of(run)),
                                               static_cast<float>(run.io_seconds)};
        }
    }
    return members;
}

void add_days(std::span<Member> members, SeriesTable& table) {
    constexpr float tiny = 1e-30F;
    for (auto first = members.begin(); first != members.end();) {
        const auto last = std::find_if(first, members.end(), [&](const Member& one) { return one.day != first->day; });
        const auto middle = first + (last - first - 1) / 2;
        std::ranges::nth_element(first, middle, last, {}, &Member::pace);
        table.days.push_back({first->day, static_cast<std::uint32_t>(table.members.size()),
                              static_cast<std::uint32_t>(last - first), std::log(std::max(middle->pace, tiny)),
                              std::log(std::max(middle->io_seconds, tiny))});
        for (; first != last; ++first) {
            table.members.push_back(first->run);
        }
    }
}

void note_usual_paces(const SeriesTable& table, std::span<const Series::Day> days, std::vector<float>& paces) {
    std::array<float, days_for_usual> near{};
    const std::size_t count = std::min(days.size(), near.size());
    for (std::size_t step = 0; step < days.size() && count >= least_days_for_usual; step += days_per_step) {
        constexpr std::size_t before = (days_for_usual - days_per_step) / 2;
        const std::size_t first = std::min(step - std::min(step, before), days.size() - count);
        std::ranges::transform(days.subspan(first, count), near.begin(), &Series::Day::pace);
        auto* const middle = near.data() + count / 2;
        std::nth_element(near.data(), middle, near.data() + count);
        const float pace = std::exp(*middle);
        for (const Series::Day& day : days.subspan(step, std::min(days_per_step, days.size() - step))) {
            for (const std::uint32_t run : table.runs_of(day)) {
                paces[run] = pace;
            }
        }
    }
}

} // namespace

SeriesTable find_series(Runs& runs) {
    SeriesTable table;
    std::vector<std::uint32_t> ends;
    std::vector<Member> members = sort_into_series(runs, table, ends);
    // The series point into the days, which must never move.
    table.days.reserve(members.size());
    table.members.reserve(members.size());
    std::vector<float> paces(runs.all.size());
    for (std::size_t number = 0; number < ends.size(); ++number) {
        const std::size_t first = number == 0 ? 0 : ends[number - 1];
        const std::size_t days_before = table.days.size();
        add_days(std::span(members).subspan(first, ends[number] - first), table);
        table.series[number].days = std::span(table.days).subspan(days_before);
        note_usual_paces(table, table.series[number].days, paces);
    }
    for (std::size_t place = 0; place < paces.size(); ++place) {
        runs.all[place].usual_io_seconds = static_cast<float>(paces[place] * volume_of(runs.all[place]));
    }
    return table;
}

} // namespace iosage::fleet
