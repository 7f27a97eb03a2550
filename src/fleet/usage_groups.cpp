#include "fleet/usage_groups.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/hash.h"

namespace iosage::fleet {
namespace {

constexpr std::size_t most_listed_jobs = 10;

/// What a ranking goes by: savings or unexplained time.
struct Cost {
    double rank_hours = 0;
    /// By the numbers of `Runs::causes`.
    std::vector<double> by_cause;
    const Run* worst = nullptr;
    double worst_rank_hours = 0;

    void add(const Run& run, std::uint16_t cause, double seconds) {
        if (const double hours = run.rank_hours(seconds); hours > 0) {
            by_cause.resize(std::max<std::size_t>(by_cause.size(), cause + 1U));
            by_cause[cause] += hours;
            note(hours, &run, hours);
        }
    }
    void add(const Cost& other) {
        by_cause.resize(std::max(by_cause.size(), other.by_cause.size()));
        std::ranges::transform(other.by_cause, by_cause, by_cause.begin(), std::plus());
        note(other.rank_hours, other.worst, other.worst_rank_hours);
    }
    void note(double hours, const Run* job, double job_hours) {
        rank_hours += hours;
        worst = job_hours > worst_rank_hours ? job : worst;
        worst_rank_hours = std::max(worst_rank_hours, job_hours);
    }
};

/// One program's jobs in one project.
struct Entry {
    std::uint32_t program = 0;
    std::uint32_t user = 0;
    std::uint32_t application = 0;
    /// One more than its place in the accounting, and 0 for none.
    std::uint32_t project = 0;
    Usage usage{};
    Cost saving{};
    Cost unexplained{};
};

class Ranker {
public:
    Ranker(const Runs& runs, const Store& store, const StatsRequest& request, const Aliases& aliases)
        : runs_(runs), store_(store), request_(request), aliases_(aliases) {}

    double sum(Stats& stats) {
        double node_hours = 0;
        IdIndex places;
        std::size_t joined = 0;
        std::vector<std::tuple<std::uint32_t, const Accounting::Job*, double>> losses;
        // The run times of all the logs of one scheduler's job.
        std::unordered_map<const Accounting::Job*, double> logged_seconds;
        for (const Run& run : runs_.all) {
            if (!run.is_selected) {
                continue;
            }
            const Accounting::Job* job = accounted(run);
            const std::uint32_t project = job == nullptr ? 0 : job->project + 1;
            const std::uint32_t place = places.insert(std::uint64_t{run.program} << 32U | project);
            if (const Program& program = runs_.programs[run.program]; place == entries_.size()) {
                entries_.push_back({run.program, program.user, program.application, project});
            }
            Entry& entry = entries_[place];
            entry.usage += run;
            entry.saving.add(run, run.cause, run.saving);
            entry.unexplained.add(run, run.lead, run.unexplained);
            if (job != nullptr) {
                ++joined;
                logged_seconds[job] += run.seconds;
                losses.emplace_back(place, job, run.saving);
            }
        }
        for (const auto& [place, job, seconds] : losses) {
            // Logs that ran side by side shared the job's nodes.
            const double logged = seconds > 0 ? logged_seconds[job] : 0;
            const double share =
                job->elapsed_seconds > 0 && logged > job->elapsed_seconds ? job->elapsed_seconds / logged : 1;
            const double hours = seconds * job->nodes * share / 3600;
            entries_[place].usage.recoverable_node_hours += hours;
            node_hours += hours;
        }
        stats.joined_jobs = request_.accounting == nullptr ? std::nullopt : std::optional(joined);
        return node_hours;
    }

    /// Joins the entries that agree in `key`.
    [[nodiscard]] std::vector<Entry> rank(std::uint32_t Entry::* key, Cost Entry::* cost) const {
        std::map<std::uint32_t, Entry> sums;
        for (const Entry& entry : entries_) {
            Entry& sum =
                sums.try_emplace(entry.*key, Entry{entry.program, entry.user, entry.application, entry.project})
                    .first->second;
            sum.usage += entry.usage;
            (sum.*cost).add(entry.*cost);
        }
        std::vector<Entry> ranked;
        for (auto& [number, sum] : sums) {
            if ((sum.*cost).rank_hours > 0 && (key != &Entry::project || !project_name(sum).empty())) {
                ranked.push_back(std::move(sum));
            }
        }
        std::ranges::stable_sort(ranked, std::greater(), [&](const Entry& entry) { return (entry.*cost).rank_hours; });
        ranked.resize(std::min(ranked.size(), request_.top));
        return ranked;
    }

    [[nodiscard]] std::vector<UsageGroup> name(const std::vector<Entry>& ranked, std::uint32_t Entry::* key,
                                               Cost Entry::* cost) const {
        std::vector<UsageGroup> groups;
        for (const Entry& entry : ranked) {
            const std::vector<double>& by_cause = (entry.*cost).by_cause;
            const bool is_program = key == &Entry::program;
            groups.push_back(
                {is_program || key == &Entry::user ? aliases_.user(runs_.users[entry.user]) : "",
                 is_program || key == &Entry::application ? aliases_.application(runs_.applications[entry.application])
                                                          : "",
                 key != &Entry::project
                     ? ""
                     : (aliases_.hides() ? fmt::format("project_{}", groups.size() + 1) : project_name(entry)),
                 entry.usage,
                 std::string(
                     runs_.causes[static_cast<std::size_t>(std::ranges::max_element(by_cause) - by_cause.begin())]),
                 example_of(*(entry.*cost).worst, store_, aliases_)});
        }
        return groups;
    }

    void describe(const std::vector<Entry>& ranked, std::vector<UsageGroup>& conversations) const {
        constexpr std::size_t unranked = SIZE_MAX;
        std::vector<std::size_t> places(runs_.programs.size(), unranked);
        for (std::size_t place = 0; place < ranked.size(); ++place) {
            places[ranked[place].program] = place;
        }
        std::vector<std::vector<const Run*>> costly(ranked.size());
        std::vector<std::size_t> passed_over(ranked.size());
        for (const Run& run : runs_.all) {
            const std::size_t place = places[run.program];
            if (place == unranked) {
                continue;
            }
            UsageGroup& group = conversations[place];
            if (!run.is_selected) {
                passed_over[place] += group.first_start_time > 0 ? 1U : 0U;
                continue;
            }
            group.other_jobs = passed_over[place];
            group.first_start_time = group.first_start_time > 0 ? group.first_start_time : run.start_time;
            group.last_start_time = run.start_time;
            group.later_jobs = run.saving > 0 ? 0 : group.later_jobs + 1;
            if (run.saving > 0) {
                group.lacks_node_hours = group.lacks_node_hours || accounted(run) == nullptr;
                costly[place].push_back(&run);
            }
        }
        const std::set<std::uint32_t> namesakes = users_with_several_ids();
        for (std::size_t place = 0; place < ranked.size(); ++place) {
            describe(std::move(costly[place]), conversations[place]);
            if (namesakes.contains(ranked[place].user)) {
                conversations[place].user_id = runs_.user_ids[ranked[place].program];
            }
        }
    }

private:
    void describe(std::vector<const Run*> costly, UsageGroup& conversation) const {
        std::map<std::uint16_t, std::pair<CauseUsage, Cost>> causes;
        for (const Run* run : costly) {
            auto& [cause, cost] = causes[run->cause];
            cause.usage += *run;
            cause.last_start_time = run->start_time;
            cost.note(0, run, run->rank_hours(run->saving));
        }
        for (auto& [number, sums] : causes) {
            auto& [cause, cost] = sums;
            if (cost.worst != nullptr) {
                cause.name = runs_.causes[number];
                cause.example = example_of(*cost.worst, store_, aliases_);
                conversation.causes.push_back(std::move(cause));
            }
        }
        std::ranges::stable_sort(conversation.causes, std::greater(),
                                 [](const CauseUsage& cause) { return cause.usage.recoverable_rank_hours; });
        const auto last = costly.begin() + static_cast<std::ptrdiff_t>(std::min(costly.size(), most_listed_jobs));
        std::ranges::partial_sort(costly, last, std::greater(),
                                  [](const Run* run) { return std::pair(run->rank_hours(run->saving), run); });
        std::transform(costly.begin(), last, std::back_inserter(conversation.costliest_jobs),
                       [](const Run* run) { return *run; });
    }

    [[nodiscard]] std::set<std::uint32_t> users_with_several_ids() const {
        std::map<std::uint32_t, std::int64_t> ids;
        std::set<std::uint32_t> users;
        for (std::size_t program = 0; program < runs_.programs.size(); ++program) {
            const std::uint32_t user = runs_.programs[program].user;
            if (ids.try_emplace(user, runs_.user_ids[program]).first->second != runs_.user_ids[program]) {
                users.insert(user);
            }
        }
        return users;
    }

    [[nodiscard]] const Accounting::Job* accounted(const Run& run) const {
        if (request_.accounting == nullptr) {
            return nullptr;
        }
        const auto found = request_.accounting->jobs.find(run.job_id);
        return found == request_.accounting->jobs.end() ? nullptr : &found->second;
    }

    [[nodiscard]] std::string project_name(const Entry& entry) const {
        return entry.project == 0 ? "" : request_.accounting->projects[entry.project - 1];
    }

    const Runs& runs_;
    const Store& store_;
    const StatsRequest& request_;
    const Aliases& aliases_;
    std::vector<Entry> entries_;
};

} // namespace

double rank_groups(const History& history, const Store& store, const StatsRequest& request, const Aliases& aliases,
                   Stats& stats) {
    Ranker ranker(history.runs, store, request, aliases);
    const double node_hours = ranker.sum(stats);
    const auto ranking = [&](std::uint32_t Entry::* key, Cost Entry::* cost) {
        return ranker.name(ranker.rank(key, cost), key, cost);
    };
    stats.applications = ranking(&Entry::application, &Entry::saving);
    stats.users = ranking(&Entry::user, &Entry::saving);
    stats.projects = ranking(&Entry::project, &Entry::saving);
    stats.unexplained = ranking(&Entry::program, &Entry::unexplained);
    const std::vector<Entry> programs = ranker.rank(&Entry::program, &Entry::saving);
    stats.conversations = ranker.name(programs, &Entry::program, &Entry::saving);
    ranker.describe(programs, stats.conversations);
    for (const Regression& regression : history.regressions) {
        for (std::size_t place = 0; place < programs.size(); ++place) {
            if (regression.scope != Regression::Scope::file_system &&
                std::ranges::binary_search(regression.programs, programs[place].program)) {
                stats.conversations[place].slower_since = regression.day;
            }
        }
    }
    return node_hours;
}

} // namespace iosage::fleet
