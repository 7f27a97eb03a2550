#include "train/sweep/run_recorder.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/folders.h"
#include "base/parts.h"
#include "base/text.h"
#include "base/units.h"
#include "trace/launch/supervisor.h"
#include "trace/launch/traced_run.h"

namespace iosage::train {
namespace {

constexpr std::string_view ranks_mark = "{ranks}";

std::vector<std::string> with_steps(std::vector<std::string> words, const PlannedRun& run) {
    words.insert(words.end(), run.steps.begin(), run.steps.end());
    return words;
}

/// The build's, which an installed program may have left behind.
std::string default_launcher() {
    for (const char* launcher : {IOSAGE_MPIEXEC, "mpiexec"}) {
        if (!find_program(launcher).empty()) {
            return launcher;
        }
    }
    throw Error(
        ErrorKind::not_found, "MPI", "its launcher, mpiexec, is not on the path",
        "load your site's MPI, install openmpi-bin (Debian, Ubuntu), or name a launcher: --launcher 'srun -n {ranks}'");
}

void expect_success(Termination termination, const PlannedRun& run, const CapturedOutput& output) {
    if (!termination.is_success() || launch::last_stop_signal() != 0) {
        constexpr std::size_t longest_quote = 1000;
        throw Error(
            ErrorKind::io, run.name, "the run ended with " + termination.describe(),
            fmt::format("it was: {}\nit said: {}", run.describe(), trim(output.text()).substr(0, longest_quote)));
    }
}

} // namespace

RunRecorder::RunRecorder(RecorderSettings settings)
    : settings_(std::move(settings)), program_(component_path("iosage-workload")) {
    if (!path_exists(program_)) {
        throw Error(ErrorKind::not_found, program_, "the workload program was not built, as no MPI was found",
                    how_to_get(InstalledPart::workload));
    }
    if (!settings_.launcher.empty() && !contains(settings_.launcher, ranks_mark)) {
        throw usage_error("the launcher is not told the number of ranks",
                          "write it as in: --launcher 'srun -n {ranks}'");
    }
    if (!settings_.preload.empty() && !is_file(settings_.preload)) {
        throw Error(ErrorKind::not_found, settings_.preload, "there is no such library",
                    "name your site's libdarshan.so");
    }
}

Demand RunRecorder::demand_of(const PlannedRun& run, const std::string& plan_source) const {
    const CapturedOutput output;
    ChildProcess program({with_steps({program_, "--measure", std::to_string(run.ranks)}, run), {}, output.fd()});
    const Termination termination = program.wait();
    const std::string answer = output.text();
    if (termination.status == status_without_libraries) {
        throw Error(ErrorKind::not_found, "MPI", fmt::format("the workload program does not load: {}", trim(answer)),
                    "load or install the MPI that has this library.\nFor another: " +
                        how_to_get(InstalledPart::workload));
    }
    const std::vector<std::string_view> numbers = split_words(answer);
    if (!termination.is_success() || numbers.size() < 2) {
        throw Error(ErrorKind::invalid, plan_source, fmt::format("workload {}: {}", run.workload, trim(answer)),
                    "docs/sweep.md lists the steps and their keys");
    }
    // An estimate of a trace's size, for the disk budget only.
    constexpr double bytes_per_call = 12;
    constexpr double bytes_per_rank = 64 * KiB;
    return {parse_real(numbers.end()[-2]).value_or(0),
            parse_real(numbers.back()).value_or(0) * bytes_per_call + static_cast<double>(run.ranks) * bytes_per_rank};
}

std::string RunRecorder::result_in(const std::string& folder) const {
    return settings_.with_darshan ? folder + "/log.darshan" : folder;
}

ProgramStart RunRecorder::launch_of(const PlannedRun& run, const std::string& scratch,
                                    const std::string& folder) const {
    ProgramStart launch;
    if (settings_.launcher.empty()) {
        launch.words = {default_launcher(), "-n", std::to_string(run.ranks)};
        // For Open MPI 4 and 5, which would refuse more ranks than cores.
        launch.environment = {{"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                              {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"}};
    }
    for (const std::string_view word : split_words(settings_.launcher)) {
        std::string& added = launch.words.emplace_back(word);
        if (const std::size_t at = added.find(ranks_mark); at != std::string::npos) {
            added.replace(at, ranks_mark.size(), std::to_string(run.ranks));
        }
    }
    if (settings_.with_darshan) {
        // Behind the launcher, the variables reach the ranks and nothing else.
        launch.words.insert(launch.words.end(), {"env", "DARSHAN_LOGFILE=" + result_in(folder)});
        if (!settings_.preload.empty()) {
            launch.words.push_back("LD_PRELOAD=" + std::filesystem::absolute(settings_.preload).string());
        }
    }
    launch.words.insert(launch.words.end(), {program_, "--run", std::to_string(run.ranks), scratch});
    launch.words = with_steps(std::move(launch.words), run);
    return launch;
}

void RunRecorder::record(const PlannedRun& run, const std::string& scratch, const std::string& folder) const {
    const CapturedOutput output;
    const auto check = [&](Termination termination) { expect_success(termination, run, output); };
    check(launch::supervise(
        {with_steps({program_, "--prepare", std::to_string(run.ranks), scratch}, run), {}, output.fd()}));
    ProgramStart launch = launch_of(run, scratch, folder);
    launch.output = output.fd();
    if (!settings_.with_darshan) {
        const launch::RunResult result = launch::run_traced({launch, folder, false});
        check(result.termination);
        if (result.obstacle) {
            throw Error(*result.obstacle);
        }
        return;
    }
    check(launch::supervise(launch));
    if (!path_exists(result_in(folder))) {
        throw Error(ErrorKind::not_found, run.name, "Darshan wrote no log",
                    "name its library with --preload, or build IOSage with Darshan's module loaded");
    }
}

} // namespace iosage::train
