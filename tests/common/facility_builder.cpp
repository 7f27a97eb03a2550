#include "common/facility_builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/output_file.h"
#include "base/parallel.h"
#include "base/units.h"
#include "common/dice.h"

namespace iosage::testing {
namespace {

constexpr std::size_t programs = 36;
/// The first so many have a fault, each of these in turn.
constexpr std::size_t faulty_programs = 16;
constexpr std::array<std::string_view, 4> faults{"small_writes", "random_reads", "one_writer", "stragglers"};
constexpr std::int64_t large_request = 8 * MiB;

/// Its size and its usual volume are a program's own. `scale` varies the volume.
PlantedJob run_of(std::size_t program, std::uint64_t seed, double scale, bool is_fixed) {
    Dice dice(seed, program, 100);
    PlantedJob job{.user = fmt::format("user{}", program % 30), .application = fmt::format("code{}", program)};
    job.uid = 30'000 + static_cast<std::int64_t>(program % 30);
    job.command = "./" + job.application;
    job.processes = dice.one_of({8, 16, 32});
    job.compute_seconds = dice.spread(300, 1500);
    const auto per_rank = static_cast<std::int64_t>(scale * dice.spread(1000, 6000)) * std::int64_t{MiB};
    const std::string stem = fmt::format("/scratch/{}/{}/data.", job.user, job.application);
    FileSet files{.stem = stem, .sharing = Sharing::per_rank, .writes = {large_request, per_rank / large_request}};
    const std::int64_t small = dice.whole_spread(500, 4000);
    const double straggling = dice.spread(8, 20);
    const std::string_view fault = program < faulty_programs ? faults[program % faults.size()] : "";
    if (fault == "random_reads") {
        std::swap(files.reads, files.writes);
    }
    if (fault == "small_writes" && !is_fixed) {
        files.writes = {small, per_rank / small};
    } else if (fault == "random_reads" && !is_fixed) {
        files = {.stem = stem,
                 .sharing = Sharing::per_rank,
                 .reads = {8 * small, per_rank / (8 * small)},
                 .is_random = true};
    } else if (fault == "one_writer" && !is_fixed) {
        files = {.stem = stem, .writes = {large_request, 1 + job.processes * per_rank / large_request}};
    } else if (fault == "stragglers" && !is_fixed) {
        job.straggler_factor = straggling;
    }
    job.file_sets.push_back(files);
    if (program >= programs - 4) {
        job.file_sets.push_back(
            {.stem = fmt::format("{}/lib/python3.11/site-packages/torch/module", Facility::environment),
             .files = 60,
             .reads = {0, 0, 9000},
             .stats = 40});
        job.file_sets.push_back(
            {.stem = "/scratch/shared/images/shard.", .sharing = Sharing::per_rank, .reads = {large_request, 200}});
    }
    return job;
}

double event_factor(const PlantedJob& job) {
    const bool is_regressed = job.application == Facility::regressed_application && job.day >= Facility::regression_day;
    const bool is_in_afternoon =
        job.start_time >= Facility::afternoon_start && job.start_time < Facility::afternoon_end;
    return (is_regressed ? Facility::regression_factor : 1) * (is_in_afternoon ? Facility::afternoon_factor : 1);
}

} // namespace

Facility write_facility(const std::string& folder, std::size_t jobs, std::uint64_t seed, bool has_events) {
    const std::filesystem::path root = std::filesystem::path(folder) / "logs";
    std::filesystem::create_directories(root);
    Facility facility;
    for (std::size_t program = 0; program < faulty_programs; ++program) {
        const PlantedJob job = run_of(program, seed, 1, false);
        facility.savings.push_back({job.user, job.application, std::string(faults[program % faults.size()])});
    }
    run_in_order(jobs, 0, [&](std::size_t index) -> Completion {
        Dice dice(seed, index, 101);
        const auto program = static_cast<std::size_t>(dice.between(0, programs - 1));
        const double scale = dice.spread(0.7, 1.4);
        PlantedJob job = run_of(program, seed, scale, false);
        PlantedJob fixed = run_of(program, seed, scale, true);
        job.job_id = 7'000'000 + static_cast<std::int64_t>(index);
        job.start_time =
            planted::first_second + static_cast<std::int64_t>((static_cast<double>(index) + dice.fraction()) /
                                                              static_cast<double>(jobs) * Facility::days * 86'400);
        job.day = (job.start_time - planted::first_second) / 86'400;
        // One job in fifty meets a busy server by itself.
        job.noise = fixed.noise = dice.log_normal(0.2) * (dice.happens(0.02) ? dice.spread(2, 6) : 1);
        job.timing_seed = fixed.timing_seed = dice.next();
        const double saving = (runtime_of(job) - runtime_of(fixed)) * static_cast<double>(job.processes) / 3600;
        job.noise *= has_events ? event_factor(job) : 1;
        write_file(root / fmt::format("{}_{}_id{}-1_1-1-1-1_1.darshan", job.user, job.application, job.job_id),
                   log_of(job));
        return [&facility, program, saving] {
            if (program < faulty_programs) {
                facility.savings[program].rank_hours += saving;
            }
        };
    });
    std::ranges::sort(facility.savings, std::greater(), &Facility::Saving::rank_hours);
    return facility;
}

} // namespace iosage::testing
