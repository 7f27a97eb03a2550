#include <fmt/format.h>

#include "base/files.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/terminal.h"
#include "diagnose/probe/probe.h"

namespace iosage::cli {
namespace {

struct ProbeOptions {
    probe::ProbeRequest request;
    OutputOptions output;
    bool is_quick = false;
    bool keeps_nothing = false;
};

ExitStatus probe_main(ProbeOptions options) {
    probe::ProbeRequest& request = options.request;
    if (request.folder.empty()) {
        throw usage_error("no folder was named", "name one on the storage to measure: iosage probe $SCRATCH");
    }
    const auto team = mpi::Team::join("probe " + request.folder);
    if (team && !team->is_leader()) {
        probe::help_measure(*team);
        return ExitStatus::done;
    }
    check_writable(options.output.path);
    ProgressBar progress("measure");
    request.on_progress = [&](std::size_t done, std::size_t total) { progress.update(done, total); };
    request.round_seconds /= options.is_quick ? 10 : 1;
    const probe::ProbeResult result = probe::measure_storage(request, team.get());
    progress.clear();
    options.output.write(result, probe::render_probe);
    if (!options.keeps_nothing) {
        const probe::SavedProfile saved = probe::save_profile(result.profile, options.is_quick);
        print_note(
            saved.is_new
                ? fmt::format("Diagnoses of jobs on {} now use this as their reference. It is kept in {}",
                              result.profile.mount, saved.path)
                : fmt::format("Diagnoses keep the reference of an earlier, fuller probe. To replace it, delete {}",
                              saved.path));
    }
    return ExitStatus::done;
}

} // namespace

Action declare_probe(Command& command) {
    const auto options = std::make_shared<ProbeOptions>();
    command.argument("FOLDER", options->request.folder, "A folder on the storage. Only new files in it are touched");
    command.size("--budget", options->request.budget_bytes, "The most disk space to use at any time (default: 1G)");
    command.flag("--quick", options->is_quick, "Take a tenth of the time, for rougher figures");
    command.flag("--no-save", options->keeps_nothing, "Do not keep the profile for your diagnoses");
    add_output_options(command, options->output);
    command.examples(R"(  iosage probe $SCRATCH
  srun -N 2 iosage probe $SCRATCH                    also all ranks together, and a shared file
  srun -N 8 iosage probe /scratch/me -o scratch.json   a profile for the site file)");
    return [options] { return probe_main(*options); };
}

} // namespace iosage::cli
