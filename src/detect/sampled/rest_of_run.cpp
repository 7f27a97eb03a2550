#include "detect/sampled/rest_of_run.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/secrets.h"
#include "base/statistics.h"
#include "base/units.h"

namespace iosage::detect {
namespace {

constexpr std::size_t most_commands = 10;
constexpr double most_tracing_per_call = 500e-9;

OtherTime other_time_of(const JobView& job, std::uint32_t rank) {
    const std::map<std::int64_t, OtherTime>& others = job.sampled().others;
    const auto found = others.find(rank == RankUse::everyone ? 0 : job.activity().ranks[rank]);
    return found == others.end() ? OtherTime() : found->second;
}

void add_waiting_ranks(const JobView& job, Finding& finding) {
    const Behaviour& behaviour = finding.behaviour;
    double in_mpi = 0;
    for (const auto& [rank, other] : job.sampled().others) {
        in_mpi += rank == behaviour.busiest_rank ? 0 : other.in_mpi;
    }
    const double others = behaviour.processes - 1;
    // What the busy rank spends in MPI too is the program's own communication.
    const double waited =
        std::min(in_mpi / others - other_time_of(job, behaviour.slowest_rank).in_mpi, finding.seconds);
    if (behaviour.time.gather >= finding.seconds / 20) {
        finding.evidence.push_back({"gather_seconds",
                                    fmt::format("rank {} takes {} to gather the data", behaviour.busiest_rank,
                                                format_seconds(behaviour.time.gather)),
                                    behaviour.time.gather, 0});
    }
    if (waited >= finding.seconds / 10) {
        finding.evidence.push_back(
            {"waiting_seconds",
             fmt::format("meanwhile {} {} in MPI", others == 1 ? "the other rank waits" : "the other ranks each wait",
                         format_seconds(waited)),
             waited, 0});
    }
}

/// Workers read ahead, so their I/O costs only as much as the trainer waits for them.
void add_waiting_trainer(const JobView& job, Finding& finding) {
    double waited = 0;
    for (const auto& [rank, other] : job.sampled().others) {
        waited = std::max(waited, other.waiting_for_loader);
    }
    finding.efficacy *= std::min(1.0, share_of(waited, finding.behaviour.time.within(finding.excess)));
    finding.evidence.push_back({"waiting_seconds",
                                fmt::format("the trainer waits {} for its loader's workers", format_seconds(waited)),
                                waited, 0});
}

} // namespace

std::optional<RestOfRun> rest_of_run(const JobView& job) {
    const auto run = job.profile().job.runtime_seconds;
    if (job.sampled().others.empty() || !run || job.profile().projection) {
        return std::nullopt;
    }
    const OtherTime other = other_time_of(job, job.whole().slowest_rank);
    // Samples are too coarse to tell it by themselves.
    const double most_tracing =
        most_tracing_per_call * static_cast<double>(job.profile().events.value_or(EventSummary()).events);
    const double outside = std::max(0.0, *run - job.io_seconds());
    const double tracing = std::clamp(other.in_calls - job.whole().call_seconds, 0.0, std::min(most_tracing, outside));
    const double rest = outside - tracing;
    const double scale = std::min(1.0, share_of(rest, other.computing + other.in_mpi));
    return RestOfRun{other.computing * scale, other.in_mpi * scale,
                     std::max(0.0, rest - (other.computing + other.in_mpi) * scale), tracing};
}

std::vector<CommandTime> command_times(const JobView& job) {
    if (job.profile().sampled_run == nullptr || job.profile().projection) {
        return {};
    }
    std::map<std::string, CommandTime> alike;
    for (const StartedCommand& command : job.profile().sampled_run->commands) {
        const std::string pattern = with_any_numbers(command.command);
        const auto [entry, is_new] = alike.try_emplace(pattern, CommandTime{command.command, command.place});
        CommandTime& time = entry->second;
        // The program's own name may hold a number, as python3 does.
        const std::size_t program = std::min(command.command.find(' '), command.command.size());
        time.command = is_new ? time.command
                              : command.command.substr(0, program) + with_any_numbers(command.command.substr(program));
        time.place = time.place.line == 0 ? command.place : time.place;
        time.runs += command.runs;
        time.seconds += command.seconds;
    }
    const double least = negligible_share_of_run * job.profile().job.runtime_seconds.value_or(0);
    std::vector<CommandTime> times;
    for (auto& [pattern, time] : alike) {
        if (time.seconds >= least) {
            time.command = command_without_secrets(time.command);
            times.push_back(std::move(time));
        }
    }
    std::ranges::stable_sort(times, std::greater(), &CommandTime::seconds);
    times.resize(std::min(times.size(), most_commands));
    return times.size() > 1 || (times.size() == 1 && times[0].runs > 1) ? times : std::vector<CommandTime>();
}

void add_waiting(const JobView& job, Finding& finding) {
    const Behaviour& behaviour = finding.behaviour;
    if (job.sampled().others.empty() || behaviour.processes < 2) {
        return;
    }
    if (other_time_of(job, behaviour.slowest_rank).is_loader_worker) {
        add_waiting_trainer(job, finding);
    } else if (job.activity().ranks_are_comparable && behaviour.busiest_rank_share >= 0.75) {
        add_waiting_ranks(job, finding);
    }
}

} // namespace iosage::detect
