#include "common/fleet_builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <filesystem>

#include "base/output_file.h"
#include "base/parallel.h"
#include "common/fleet_log_builder.h"
#include "common/fleet_workload_builder.h"

namespace iosage::testing {
namespace {

constexpr std::int64_t day_seconds = 86'400;
/// A rerun repeats one of this many jobs before it.
constexpr double rerun_reach = 500;

enum Purpose : std::uint8_t { start, rerun, workload, run };

std::int64_t id_of(std::size_t index) {
    return 4'000'000 + static_cast<std::int64_t>(index);
}

struct Schedule {
    std::size_t jobs;
    std::uint64_t seed;

    /// From the fleet's first second.
    [[nodiscard]] std::int64_t start_of(std::size_t index) const {
        constexpr std::int64_t span = planted::days * day_seconds;
        return (static_cast<std::int64_t>(index) * span + Dice(seed, index, start).between(0, span - 1)) /
               static_cast<std::int64_t>(jobs);
    }

    [[nodiscard]] bool is_witness(std::size_t index) const {
        const std::int64_t day = start_of(index) / day_seconds;
        return std::ranges::count(planted::slow_days, day) > 0 &&
               (index < planted::witnesses_per_slow_day ||
                start_of(index - planted::witnesses_per_slow_day) / day_seconds != day);
    }

    [[nodiscard]] std::size_t original_of(std::size_t index) const {
        while (index > 0 && !is_witness(index)) {
            Dice dice(seed, index, rerun);
            if (!dice.happens(planted::rerun_share)) {
                break;
            }
            index -= static_cast<std::size_t>(dice.whole_spread(1, std::min(rerun_reach, static_cast<double>(index))));
        }
        return index;
    }
};

std::string path_of(const PlantedJob& job, Dice& dice) {
    const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(job.start_time / day_seconds))};
    const std::int64_t pid = dice.between(1000, 99'999);
    return fmt::format("{0}/{1}/{2}/{3}_{4}_id{5}-{6}_{1}-{2}-{7}-{8}_1.darshan", static_cast<int>(date.year()),
                       static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), job.user,
                       job.application, job.job_id, pid, job.start_time % day_seconds, dice.next());
}

constexpr std::string_view truth_header = "path,job_id,user,application,group,has_cause,group_name,kind,original_id,"
                                          "misaligned_share,slow_files,is_witness,uid,account,processes,nodes,"
                                          "start_time,day,bytes,noise\n";

std::string truth_line(const PlantedJob& job) {
    constexpr std::array kinds{"regular", "small", "one_off", "under_a_second", "no_posix", "under_a_kib"};
    return fmt::format("{},{},{},{},{},{:d},{},{},{},{:.4f},{},{:d},{},{},{},{},{},{},{},{:.4f}\n", job.path,
                       job.job_id, job.user, job.application, job.group, job.has_cause,
                       job.group == planted::no_group ? ""
                                                      : planted::groups.at(static_cast<std::size_t>(job.group)).name,
                       kinds.at(static_cast<std::size_t>(job.kind)), job.original_id, job.misaligned_share,
                       job.slow_files, job.is_witness, job.uid, job.account, job.processes, job.nodes, job.start_time,
                       job.day, job.bytes(), job.noise);
}

std::string elapsed(std::int64_t seconds) {
    return fmt::format("{}{:02}:{:02}:{:02}", seconds < day_seconds ? "" : fmt::format("{}-", seconds / day_seconds),
                       seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
}

/// As in Slurm, steps have no user, and the batch script has one node.
std::string sacct_lines(const PlantedJob& job) {
    constexpr std::int64_t script_seconds = 4;
    const std::int64_t seconds = std::llround(runtime_of(job));
    return fmt::format("{0}|run_{1}|{2}|{3}|{4}|{5}|{7}\n{0}.batch|batch||{3}|1|{5}|{7}\n{0}.0|{1}||{3}|{4}|{6}|{7}\n",
                       job.job_id, job.application, job.user, job.account, job.nodes, elapsed(seconds + script_seconds),
                       elapsed(seconds), job.kind == JobKind::under_a_second ? "FAILED" : "COMPLETED");
}

} // namespace

PlantedJob plan_job(std::size_t index, std::size_t jobs, std::uint64_t seed) {
    const Schedule schedule{jobs, seed};
    const std::size_t original = schedule.original_of(index);
    PlantedJob job = draw_workload(Dice(seed, original, workload), schedule.is_witness(original));
    job.is_witness = schedule.is_witness(index);
    job.job_id = id_of(index);
    job.original_id = id_of(original);
    job.start_time = planted::first_second + schedule.start_of(index);
    job.day = schedule.start_of(index) / day_seconds;
    job.slow_files = count_slow_files(job);

    Dice dice(seed, index, run);
    job.noise = dice.log_normal(planted::noise_sigma);
    job.timing_seed = dice.next();
    job.path = path_of(job, dice);
    return job;
}

void write_fleet(const std::string& folder, std::size_t jobs, std::uint64_t seed) {
    const std::filesystem::path root(folder);
    std::filesystem::create_directories(root / "logs");
    OutputFile truth(root / "truth.csv");
    OutputFile sacct(root / "sacct.txt");
    truth.write(truth_header);
    sacct.write("JobID|JobName|User|Account|NNodes|Elapsed|State\n");
    run_in_order(jobs, 0, [&](std::size_t index) -> Completion {
        const PlantedJob job = plan_job(index, jobs, seed);
        const std::filesystem::path path = root / "logs" / job.path;
        std::filesystem::create_directories(path.parent_path());
        write_file(path, log_of(job));
        return [&, row = truth_line(job), lines = sacct_lines(job)] {
            truth.write(row);
            sacct.write(lines);
        };
    });
    truth.commit();
    sacct.commit();
}

} // namespace iosage::testing
