#include "fleet/history/rates.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>

#include "base/hash.h"
#include "base/statistics.h"

namespace iosage::fleet {
namespace {

constexpr std::size_t least_applications = 3;
/// Storage is upgraded and fills up, so only an application's latest runs count.
constexpr std::size_t most_runs = 50;

/// One application's runs on one file system, in one direction and at one scale.
struct Voice {
    std::vector<const Run*> runs;

    [[nodiscard]] double median_of(float Run::* figure) const {
        std::vector<double> values(runs.size());
        std::ranges::transform(runs, values.begin(), [&](const Run* run) { return run->*figure; });
        return median(std::move(values)).value_or(0);
    }
};

/// In steps of 4.
int scale_of(const Run& run) {
    return std::ilogb(std::max(run.processes, 1.0F)) / 2;
}

StorageRate rate_of(const Runs& runs, const std::vector<const Voice*>& voices) {
    const Run& first = *voices[0]->runs[0];
    StorageRate rate{{std::string(runs.file_systems[first.file_system]), first.mostly_writes}, 0, voices.size()};
    std::vector<double> rates;
    std::vector<double> processes;
    std::set<std::uint32_t> users;
    for (const Voice* voice : voices) {
        rates.push_back(voice->median_of(&Run::reference_rate));
        processes.push_back(voice->median_of(&Run::processes));
        users.insert(runs.programs[voice->runs[0]->program].user);
        rate.jobs += voice->runs.size();
    }
    rate.learned.processes = std::round(std::max(median(processes).value_or(1), 1.0));
    rate.learned.rate = median(rates).value_or(0);
    if (users.size() >= least_applications) {
        rate.learned.best_rate = std::ranges::max(rates);
    }
    return rate;
}

} // namespace

std::vector<StorageRate> learn_rates(const Runs& runs) {
    IdIndex index;
    std::vector<Voice> voices;
    for (const Run& run : runs.all | std::views::reverse) {
        if (run.reference_rate > 0 && run.storage_seconds == 0) {
            const std::uint64_t place = std::uint64_t{runs.programs[run.program].application} << 32U | run.file_system;
            const std::uint32_t number = index.insert(
                mix(mix(0, place), 2 * static_cast<std::uint64_t>(scale_of(run)) + (run.mostly_writes ? 1U : 0U)));
            Voice& voice = number == voices.size() ? voices.emplace_back() : voices[number];
            if (voice.runs.size() < most_runs) {
                voice.runs.push_back(&run);
            }
        }
    }
    std::map<std::tuple<std::string_view, bool, int>, std::vector<const Voice*>> classes;
    for (const Voice& voice : voices) {
        const Run& run = *voice.runs[0];
        classes[{runs.file_systems[run.file_system], run.mostly_writes, scale_of(run)}].push_back(&voice);
    }
    std::vector<StorageRate> rates;
    for (const auto& [place, members] : classes) {
        if (members.size() >= least_applications) {
            rates.push_back(rate_of(runs, members));
        }
    }
    return rates;
}

void compare_with_rates(Runs& runs, const std::vector<StorageRate>& rates) {
    std::vector<LearnedRate> learned;
    std::ranges::transform(rates, std::back_inserter(learned), &StorageRate::learned);
    const auto lead = static_cast<std::uint16_t>(runs.causes.number_of(detect::budget_cause::unexplained));
    for (Run& run : runs.all) {
        const double usual_run = run.seconds - run.storage_seconds;
        const double least = std::max(detect::little_seconds, detect::little_share_of_run * usual_run);
        if (run.standing != Standing::healthy || run.reference_rate == 0 ||
            run.io_seconds - run.storage_seconds < least) {
            continue;
        }
        const auto known = detect::rate_at_scale(learned, runs.file_systems[run.file_system], run.mostly_writes,
                                                 std::max(run.processes, 1.0F));
        const double seconds = std::min(run.io_seconds, run.bytes / run.reference_rate) - run.storage_seconds;
        if (const double needed = known ? run.bytes / known->rate : seconds;
            seconds > detect::near_factor * needed && seconds - needed >= least) {
            run.unexplained = static_cast<float>(seconds - needed);
            run.lead = lead;
        }
    }
}

} // namespace iosage::fleet
