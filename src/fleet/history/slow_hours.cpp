#include "fleet/history/slow_hours.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "base/calendar.h"
#include "base/parallel.h"
#include "base/statistics.h"

namespace iosage::fleet {
namespace {

constexpr double hour_seconds = 3600;
/// Windows of 1, 2, 4 and so on hours are tried, each overlapping the next by half.
constexpr std::int64_t longest_window = 32;
/// The median user's jobs take so many times their usual I/O time. A machine's daily load makes less of a difference.
constexpr double least_shared_factor = 1.8;
constexpr double least_own_factor = 1.5;
constexpr std::size_t least_witnesses = 3;
/// The chance that a store in which jobs are slow independently has any slow hours.
constexpr double chance_of_false_hours = 0.01;
/// Windows overlap, within a length and between lengths, so about so many make one independent try.
constexpr double windows_for_each_try = 4;
/// They are not worth a second thread.
constexpr std::size_t few_witnesses = 10'000;
/// Of a logarithm. One job that hangs must not outweigh its user's others.
constexpr float largest_slowdown = 3;

/// A job whose usual time is known. Its I/O may lie anywhere in its run, so it stands at the middle.
struct Witness {
    /// Half hours since 1970.
    std::int32_t time = 0;
    float run_hours = 0;
    /// The logarithm of its I/O time over the usual.
    float slowdown = 0;
    Program program;

    /// A job that runs much longer does most of its I/O outside the window.
    [[nodiscard]] bool fits(std::int64_t hours) const { return run_hours <= static_cast<float>(2 * hours); }
};

/// Each user has one vote in a window: the mean slowdown of that user's jobs.
struct Vote {
    float slowdown = 0;
    std::uint32_t jobs = 0;
    Program program;
};

struct Window {
    /// In half hours.
    std::int64_t start = 0;
    std::int64_t end = 0;
    std::int64_t hours = 0;
    double chance = 1;
    double slowdown = 0;
};

class Ballot {
public:
    explicit Ballot(std::size_t users) : places_(users) {}

    std::span<const Vote> count(std::span<const Witness> witnesses, std::int64_t hours) {
        votes_.clear();
        for (const Witness& witness : witnesses) {
            if (witness.fits(hours)) {
                std::uint32_t& place = places_[witness.program.user];
                if (place >= votes_.size() || votes_[place].program.user != witness.program.user) {
                    place = static_cast<std::uint32_t>(votes_.size());
                    votes_.push_back({0, 0, witness.program});
                }
                votes_[place].slowdown += witness.slowdown;
                ++votes_[place].jobs;
            }
        }
        for (Vote& vote : votes_) {
            vote.slowdown /= static_cast<float>(vote.jobs);
        }
        return votes_;
    }

private:
    std::vector<std::uint32_t> places_;
    std::vector<Vote> votes_;
};

/// How often votes on a file system are how slow.
class VoteHistogram {
public:
    void add(float slowdown) { ++counts_[bin_of(slowdown)]; }
    void finish() { std::partial_sum(counts_.rbegin(), counts_.rend(), counts_.rbegin()); }
    [[nodiscard]] double share_as_slow_as(float slowdown) const { return counts_[bin_of(slowdown)] / counts_[0]; }

private:
    static constexpr float bins_per_unit = 50;
    static std::size_t bin_of(float slowdown) {
        return static_cast<std::size_t>(std::max(0.0F, (slowdown + largest_slowdown) * bins_per_unit));
    }

    std::array<double, static_cast<std::size_t>(2 * largest_slowdown * bins_per_unit) + 2> counts_{};
};

bool shows_shared_slowness(std::span<const Vote> votes) {
    const auto is_slow = [](const Vote& vote) { return vote.slowdown >= std::log(least_shared_factor); };
    const auto slow = static_cast<std::size_t>(std::ranges::count_if(votes, is_slow));
    if (slow < least_witnesses || 2 * slow < votes.size()) {
        return false;
    }
    std::set<std::uint32_t> applications;
    for (const Vote& vote : votes) {
        if (is_slow(vote)) {
            applications.insert(vote.program.application);
        }
    }
    return applications.size() >= least_witnesses;
}

double median_slowdown(std::span<const Vote> votes) {
    std::vector<double> slowdowns(votes.size());
    std::ranges::transform(votes, slowdowns.begin(), &Vote::slowdown);
    return median(std::move(slowdowns)).value_or(0);
}

/// Of at least so many among independent trials, bounded by the first term of the binomial's tail and its decay.
double chance_of_at_least(double count, double trials, double chance) {
    const double decay = (trials - count) / (count + 1) * share_of(chance, 1 - chance);
    if (chance >= 1 || decay >= 1) {
        return 1;
    }
    double log_first = count * std::log(chance) + (trials - count) * std::log1p(-chance);
    for (int taken = 0; taken < count; ++taken) {
        log_first += std::log((trials - taken) / (count - taken));
    }
    return std::exp(log_first) / (1 - decay);
}

/// That on a busy day, independent votes have a majority as slow as these do. All of them, three quarters and half are
/// tried.
double chance_of(std::vector<Vote> votes, const VoteHistogram& all, float busy_day) {
    constexpr std::array majorities{1.0, 0.75, 0.5};
    std::ranges::sort(votes, std::greater(), &Vote::slowdown);
    const auto trials = static_cast<double>(votes.size());
    double least = 1;
    for (const double majority : majorities) {
        const double count = std::ceil(majority * trials);
        const double each = all.share_as_slow_as(votes[static_cast<std::size_t>(count) - 1].slowdown - busy_day);
        least = std::min(least, chance_of_at_least(count, trials, each));
    }
    return least * majorities.size();
}

std::span<const Witness> between(std::span<const Witness> witnesses, std::int64_t start, std::int64_t end) {
    return {std::ranges::lower_bound(witnesses, start, {}, &Witness::time),
            std::ranges::lower_bound(witnesses, end, {}, &Witness::time)};
}

/// The slowdown that everyone shares on an ordinary busy day: two standard deviations of the days' median votes.
float busy_day_slowdown(std::span<const Witness> witnesses, Ballot& ballot) {
    constexpr std::int64_t day = 48;
    // The median distance of normal values from their centre, in deviations.
    constexpr double median_distance = 0.6745;
    std::vector<double> distances;
    while (!witnesses.empty()) {
        const std::int64_t end = (witnesses[0].time / day + 1) * day;
        if (const auto votes = ballot.count(between(witnesses, 0, end), day / 2); votes.size() >= least_witnesses) {
            distances.push_back(std::abs(median_slowdown(votes)));
        }
        witnesses = between(witnesses, end, INT64_MAX);
    }
    return static_cast<float>(2 * median(std::move(distances)).value_or(0) / median_distance);
}

/// Adds the windows of one length that look slow, and returns how many could have.
std::size_t try_windows(std::span<const Witness> witnesses, std::int64_t hours, float busy_day, Ballot& ballot,
                        std::vector<Window>& found) {
    VoteHistogram all;
    std::vector<std::pair<Window, std::vector<Vote>>> slow;
    std::size_t tried = 0;
    const auto count_before = [&](std::int64_t time) {
        return static_cast<std::size_t>(
            std::ranges::find_if(witnesses, [&](const Witness& one) { return one.time >= time; }) - witnesses.begin());
    };
    for (std::int64_t start = -hours; !witnesses.empty();) {
        start = std::max(start, witnesses[0].time / hours * hours - hours);
        const std::span<const Vote> votes = ballot.count(witnesses.first(count_before(start + 2 * hours)), hours);
        for (const Vote& vote : votes) {
            all.add(vote.slowdown);
        }
        tried += votes.size() >= least_witnesses ? 1U : 0U;
        if (shows_shared_slowness(votes)) {
            slow.push_back({{start, start + 2 * hours, hours}, {votes.begin(), votes.end()}});
        }
        start += hours;
        witnesses = witnesses.subspan(count_before(start));
    }
    all.finish();
    for (const auto& [window, votes] : slow) {
        found.push_back({window.start, window.end, hours, chance_of(votes, all, busy_day), median_slowdown(votes)});
    }
    return tried;
}

/// Windows that overlap become one, with the length and the slowdown of the clearest.
std::vector<Window> join_windows(std::vector<Window> windows) {
    std::ranges::stable_sort(windows, {}, &Window::start);
    std::vector<Window> joined;
    for (const Window& window : windows) {
        if (joined.empty() || window.start > joined.back().end) {
            joined.push_back(window);
            continue;
        }
        Window& last = joined.back();
        const Window clearest = window.chance < last.chance ? window : last;
        last = {last.start, std::max(last.end, window.end), clearest.hours, clearest.chance, clearest.slowdown};
    }
    return joined;
}

/// The stretch in which the jobs are, in sum, nearest to the window's slowdown and furthest from their usual times.
Window narrow(std::span<const Witness> witnesses, const Window& window) {
    Window best = window;
    double best_score = 0;
    double score = 0;
    std::int64_t start = window.start;
    // A user's burst of jobs counts once.
    std::set<std::pair<std::int32_t, std::uint32_t>> counted;
    for (const Witness& witness : between(witnesses, window.start - 2, window.end + 2)) {
        if (witness.fits(window.hours) && counted.emplace(witness.time, witness.program.user).second) {
            start = score > 0 ? start : witness.time;
            score =
                std::max(score, 0.0) + std::clamp<double>(witness.slowdown, 0, window.slowdown) - window.slowdown / 2;
            if (score > best_score) {
                best_score = score;
                best.start = start / 2 * 2;
                best.end = witness.time / 2 * 2 + 2;
            }
        }
    }
    return best;
}

std::map<std::uint32_t, std::vector<Witness>> witnesses_by_file_system(const Runs& runs) {
    // In the year 2286. A damaged log may have any time.
    constexpr double latest = 1e10;
    std::map<std::uint32_t, std::vector<Witness>> found;
    for (const Run& run : runs.all) {
        if (run.usual_io_seconds >= detect::little_seconds && run.seconds <= 2 * longest_window * hour_seconds &&
            run.start_time < latest) {
            const float slowdown = std::log(static_cast<float>(run.io_seconds) / run.usual_io_seconds);
            found[run.file_system].push_back(
                {static_cast<std::int32_t>((run.start_time + run.seconds / 2) / (hour_seconds / 2)),
                 static_cast<float>(run.seconds / hour_seconds),
                 std::isnan(slowdown) ? 0 : std::clamp(slowdown, -largest_slowdown, largest_slowdown),
                 runs.programs[run.program]});
        }
    }
    for (auto& [file_system, witnesses] : found) {
        std::ranges::stable_sort(witnesses, {}, &Witness::time);
    }
    return found;
}

/// A job without a usual time is taken to have been slowed like the others, if it ran mostly in those hours.
double seconds_lost(const Run& run, const SlowHours& hours) {
    const double overlap =
        std::min(run.start_time + run.seconds, hours.end_time) - std::max(run.start_time, hours.start_time);
    if (overlap <= 0) {
        return 0;
    }
    if (run.usual_io_seconds == 0) {
        return overlap >= run.seconds / 2 ? std::min(overlap, run.io_seconds * (1 - 1 / hours.factor)) : 0;
    }
    return run.io_seconds >= least_own_factor * run.usual_io_seconds ? run.io_seconds - run.usual_io_seconds : 0;
}

void charge_to_storage(Run& run, double lost) {
    run.storage_seconds = static_cast<float>(lost);
    const double unexplained = std::max(0.0, run.unexplained - lost);
    const double saving = std::max(0.0, run.saving - std::max(0.0, lost - run.unexplained));
    // What is left must pass the floors of a diagnosis, as if the job had run at its usual speed.
    const double usual_run = run.seconds - lost;
    const double usual_io = run.io_seconds - lost;
    const bool is_unexplained = unexplained >= std::max(detect::little_share_of_run * usual_run, usual_io / 2);
    const double kept = saving >= detect::negligible_share_of_run * usual_run ? share_of(saving, run.saving) : 0;
    run.unexplained = is_unexplained ? static_cast<float>(unexplained) : 0;
    run.saving *= kept;
    run.least_saving *= static_cast<float>(kept);
    run.most_saving *= static_cast<float>(kept);
}

void charge_jobs(Runs& runs, SlowHours& hours) {
    constexpr double longest_job = 7 * 24 * hour_seconds;
    std::set<std::uint32_t> users;
    std::set<std::uint32_t> applications;
    for (auto run = std::ranges::lower_bound(runs.all, hours.start_time - longest_job, {}, &Run::start_time);
         run != runs.all.end() && run->start_time < hours.end_time; ++run) {
        const double lost =
            run->file_system == hours.file_system && run->storage_seconds == 0 ? seconds_lost(*run, hours) : 0;
        if (lost >= detect::negligible_seconds) {
            charge_to_storage(*run, lost);
            ++hours.jobs;
            hours.rank_hours += run->rank_hours(lost);
            hours.hits_selected_jobs = hours.hits_selected_jobs || run->is_selected;
            users.insert(runs.programs[run->program].user);
            applications.insert(runs.programs[run->program].application);
        }
    }
    hours.users = users.size();
    hours.applications = applications.size();
}

} // namespace

std::string describe_hours(const SlowHours& hours) {
    const auto clock = [](double time) {
        return fmt::format("{:02}:00", static_cast<std::int64_t>(time / hour_seconds) % 24);
    };
    const std::string first = format_day(day_of(hours.start_time));
    const std::string last = format_day(day_of(hours.end_time));
    return first == last
               ? fmt::format("on {} from {} to {} UTC", first, clock(hours.start_time), clock(hours.end_time))
               : fmt::format("from {} {} to {} {} UTC", first, clock(hours.start_time), last, clock(hours.end_time));
}

std::vector<SlowHours> find_slow_hours(Runs& runs) {
    const std::map<std::uint32_t, std::vector<Witness>> all = witnesses_by_file_system(runs);
    Ballot ballot(runs.users.size());
    std::map<std::uint32_t, std::vector<Window>> windows;
    std::size_t tried = 0;
    for (const auto& entry : all) {
        const std::uint32_t file_system = entry.first;
        const std::span<const Witness> witnesses = entry.second;
        const float busy_day = busy_day_slowdown(witnesses, ballot);
        run_in_order(std::bit_width(std::uint64_t{longest_window}), witnesses.size() < few_witnesses ? 1 : 0,
                     [&](std::size_t doublings) {
                         Ballot own(runs.users.size());
                         std::vector<Window> slow;
                         const std::size_t count =
                             try_windows(witnesses, std::int64_t{1} << doublings, busy_day, own, slow);
                         return [&, count, slow] {
                             tried += count;
                             windows[file_system].insert(windows[file_system].end(), slow.begin(), slow.end());
                         };
                     });
    }
    std::vector<SlowHours> found;
    for (auto& [file_system, slow] : windows) {
        std::erase_if(slow, [&](const Window& window) {
            return window.chance * static_cast<double>(tried) / windows_for_each_try > chance_of_false_hours;
        });
        const std::span<const Witness> witnesses = all.at(file_system);
        for (const Window& wide : join_windows(std::move(slow))) {
            const Window window = narrow(witnesses, wide);
            const double slowdown =
                median_slowdown(ballot.count(between(witnesses, window.start, window.end), window.hours));
            found.push_back({file_system, static_cast<double>(window.start) * hour_seconds / 2,
                             static_cast<double>(window.end) * hour_seconds / 2, std::exp(slowdown)});
        }
    }
    std::ranges::stable_sort(found, {}, &SlowHours::start_time);
    for (SlowHours& hours : found) {
        charge_jobs(runs, hours);
    }
    return found;
}

} // namespace iosage::fleet
